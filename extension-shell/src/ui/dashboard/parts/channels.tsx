// Choosing where a monitor's or a schedule's alerts go.

import { call, type Data, useData } from '../../kit/call';
import { Tick } from '../../kit/controls';
import { t } from '../../kit/i18n';

export interface Channel {
  name: string;
  kind: string;
  address: string;
  to?: string[];
  from?: string;
  user?: string;
  secret?: string;
  isDefault: boolean;
  quietHours?: string;
  digest?: string;
}

export const useChannels = (): Data<Channel[]> =>
  useData(async () => (await call<{ channels: Channel[] }>('list_alert_channels')).channels);

export const toggled = <Item,>(list: Item[], item: Item, isIn: boolean): Item[] => [
  ...list.filter((other) => other !== item),
  ...(isIn ? [item] : []),
];

export function ChannelChoice({ value, onChange }: { value: string[]; onChange: (names: string[]) => void }) {
  const channels = useChannels().value ?? [];
  const usual = channels.filter(({ isDefault }) => isDefault).map(({ name }) => name);
  return (
    <fieldset>
      <legend>{t('Send alerts to')}</legend>
      <div class="row">
        {channels.map(({ name }) => (
          <Tick
            key={name}
            label={name}
            value={value.includes(name)}
            onChange={(isIn) => onChange(toggled(value, name, isIn))}
          />
        ))}
      </div>
      <p class="quiet">
        {usual.length
          ? t('With none ticked, they go to $1.', usual.join(', '))
          : t('Alerts show on the toolbar and in the dashboard. Set up e-mail or a chat in Settings.')}
      </p>
    </fieldset>
  );
}
