// Where alerts go.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Loaded, Tag } from '../../kit/layout';
import { toast } from '../../kit/toast';
import { type Channel, useChannels } from '../parts/channels';
import { remove } from '../parts/deleting';
import { bare } from '../parts/heading';
import { ChannelForm } from './channel-form';
import { Extra } from './extras';

export function Channels() {
  const [channels, [form, setForm]] = [useChannels(), useState<{ channel?: Channel }>()];
  const test = async (name: string) => {
    await call('test_alert_channel', { name });
    toast(t('$1 took the test message. See that it has arrived.', name));
  };
  const row = (channel: Channel) => {
    const { name, address, to, isDefault, quietHours, digest } = channel;
    const facts = [
      to?.join(', ') ?? bare(address),
      quietHours && t('quiet $1', quietHours),
      digest && t('sent together: $1', digest),
    ];
    return (
      <li key={name} class="row">
        <div class="grow">
          <strong>{name}</strong> {isDefault && <Tag tone="good">{t('Gets all alerts')}</Tag>}
          <p class="quiet">{facts.filter(Boolean).join(' · ')}</p>
        </div>
        <Button look="small" onClick={() => test(name)}>
          {t('Send a test')}
        </Button>
        <Button look="small" onClick={() => setForm({ channel })}>
          {t('Change')}
        </Button>
        <Button look="small" onClick={() => remove('channel', [name], t('Deleted $1.', name))}>
          {t('Delete')}
        </Button>
      </li>
    );
  };
  return (
    <Loaded data={channels}>
      {(all) => (
        <>
          <Card
            title={t('Phone, e-mail and chats')}
            beside={
              <Button look="primary" onClick={() => setForm({})}>
                {t('Add a place')}
              </Button>
            }
          >
            {all.length ? (
              <ul class="plain-list ruled">{all.map(row)}</ul>
            ) : (
              <p class="quiet">
                {t('Alerts show only in this browser so far. Add a place to get them wherever you are.')}
              </p>
            )}
          </Card>
          <Card title={t('This computer')}>
            <ul class="plain-list">
              <Extra name="notifications" />
            </ul>
          </Card>
          {form && <ChannelForm {...form} names={all.map(({ name }) => name)} onClose={() => setForm(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
