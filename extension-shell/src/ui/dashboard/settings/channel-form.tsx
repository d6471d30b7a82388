// Setting up a place that alerts are sent to.

import { call } from '../../kit/call';
import { Button, Choice, Field, Form, Preset, Tick, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { useStatus } from '../../kit/status';
import { toast } from '../../kit/toast';
import type { Channel } from '../parts/channels';
import { NeedsHost } from './host';

const TELEGRAM = 'https://api.telegram.org';

export const services = (): [string, string][] => [
  ['ntfy', t('ntfy, an app for your phone')],
  ['email', t('E-mail')],
  ['slack', 'Slack'],
  ['teams', 'Microsoft Teams'],
  ['discord', 'Discord'],
  ['telegram', 'Telegram'],
  ['webhook', t('A webhook of your own')],
];

/** The address as the core takes it, and the server that its password may go to. */
function serverOf(kind: string, typed: string): [address: string, origin: string] {
  const address = typed.trim();
  if (kind === 'telegram') return [address || TELEGRAM, URL.parse(address)?.origin ?? TELEGRAM];
  if (kind !== 'email') return [address, address];
  const server = address.includes('://') ? address : `${address.endsWith(':465') ? 'smtps' : 'smtp'}://${address}`;
  return [server, server];
}

export function ChannelForm({ channel, names, onClose }: { channel?: Channel; names: string[]; onClose: () => void }) {
  const {
    kind = 'ntfy',
    name = '',
    address = '',
    to = [],
    from = '',
    user = '',
    isDefault = true,
    quietHours = '',
    digest = '',
  } = channel ?? {};
  const { values, bind } = useValues({
    kind,
    name,
    address,
    to: to.join(', '),
    from,
    user,
    isDefault,
    quietHours,
    digest,
    key: '',
  });
  const [isMail, isTelegram, hasHost] = [
    values.kind === 'email',
    values.kind === 'telegram',
    useStatus().value?.hostConnected ?? true,
  ];
  const hints: Record<string, [string, string]> = {
    ntfy: [
      t("The topic's address"),
      t('Such as https://ntfy.sh/a-long-secret-name. Subscribe to the same topic in the app.'),
    ],
    email: [t('Mail server'), t('Your provider names it, such as smtp.example.com:587.')],
    slack: [t('Webhook address'), t('In Slack, add an incoming webhook to a channel and copy its address.')],
    teams: [
      t('Webhook address'),
      t('In Teams, make a workflow that starts when a webhook request is received, and copy its address.'),
    ],
    discord: [
      t('Webhook address'),
      t("In Discord, open the channel's settings, Integrations, and copy a webhook's address."),
    ],
    webhook: [t('Webhook address'), t('It gets each alert as JSON.')],
  };
  const keyLabel = {
    email: t('Password'),
    telegram: t("The bot's token"),
    ntfy: t('Access token, if it needs one'),
    webhook: t('Token, if it needs one'),
  }[values.kind];
  const save = async () => {
    const name = channel?.name ?? (values.name.trim().replace(/\s+/g, '-') || values.kind);
    if (!channel && names.includes(name)) throw new Error(t('Another has the name $1. Choose a different one.', name));
    const [address, origin] = serverOf(values.kind, values.address);
    const secret = keyLabel && values.key ? `alerts-${name}` : undefined;
    if (secret) await call('person.setSecret', { name: secret, origins: [origin], value: values.key });
    const { kind, isDefault, quietHours } = values;
    const own = {
      to: isMail || isTelegram ? [values.to] : [],
      from: isMail ? values.from : '',
      user: isMail ? values.user : '',
    };
    await call('set_alert_channel', {
      name,
      kind,
      address,
      secret,
      isDefault,
      quietHours,
      digest: kind === 'webhook' ? '' : values.digest,
      ...own,
    });
    toast(t('Saved $1. Send a test to see that it arrives.', name));
    onClose();
  };
  return (
    <Dialog title={channel ? t('Change $1', channel.name) : t('Add a place for alerts')} onClose={onClose}>
      <Form submit={t('Save')} onSubmit={save} beside={<Button onClick={onClose}>{t('Cancel')}</Button>}>
        {!channel && (
          <div class="fields">
            <Choice label={t('Service')} {...bind('kind')} options={services()} />
            <Field label={t('Name')} {...bind('name')} placeholder={values.kind} />
          </div>
        )}
        {!hasHost && (isMail || isTelegram) && (
          <NeedsHost what={t('E-mail and Telegram need the tabroost program, which keeps their passwords.')} />
        )}
        {!isTelegram && (
          <Field label={hints[values.kind][0]} hint={hints[values.kind][1]} {...bind('address')} required />
        )}
        {isMail && <Field label={t('Send to')} {...bind('to')} required />}
        {isTelegram && <Field label={t("The chat's id")} {...bind('to')} required />}
        {keyLabel && hasHost && (
          <Field
            label={keyLabel}
            type="password"
            {...bind('key')}
            hint={channel?.secret && t('Leave it empty to keep the stored one.')}
          />
        )}
        {isMail && (
          <div class="fields">
            <Field label={t('From, if it differs')} {...bind('from')} />
            <Field label={t('User name, if it differs')} {...bind('user')} />
          </div>
        )}
        <div class="fields">
          <Preset
            label={t('Quiet hours')}
            {...bind('quietHours')}
            options={[
              ['', t('None')],
              ['22:00-07:00', t('At night, 22:00 to 7:00')],
              ['18:00-08:00; sat,sun', t('Outside working hours')],
            ]}
            other={t('Days and hours')}
            hint={t('Such as: 23:00-06:00; sun')}
          />
          {values.kind !== 'webhook' && (
            <Preset
              label={t('Send')}
              {...bind('digest')}
              options={[
                ['', t('Each alert at once')],
                ['hourly', t('Together, every hour')],
                ['08:00', t('Together, at 8:00')],
              ]}
              other={t('Times')}
              hint={t('Such as: 08:00, 18:00')}
            />
          )}
        </div>
        <Tick
          label={t('Send all alerts here, unless a monitor or a schedule names other places')}
          {...bind('isDefault')}
        />
      </Form>
    </Dialog>
  );
}
