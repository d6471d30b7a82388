// Who is connected, what they use, and the switch that stops it all.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { Button, Field, Form } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Loaded, Tag } from '../../kit/layout';
import { useStatus } from '../../kit/status';
import { toast } from '../../kit/toast';
import { NeedsHost } from './host';

function ProfileForm({ saved }: { saved: string }) {
  const [name, setName] = useState(saved);
  return (
    <Form submit={t('Save')} onSubmit={() => call('person.nameProfile', { name }).then(() => toast(t('Saved.')))}>
      <Field
        label={t('Name of this profile')}
        value={name}
        onChange={setName}
        hint={t('With several Chrome profiles, agents tell them apart by it.')}
      />
    </Form>
  );
}

export function Agents() {
  return (
    <Loaded data={useStatus()}>
      {({ hostConnected, clients, tabs, stopped, profileName }) => (
        <>
          <Card
            title={t('Connected agents')}
            beside={hostConnected && <Tag tone="good">{t('The tabroost program is connected')}</Tag>}
          >
            {!hostConnected && <NeedsHost what={t('An AI agent reaches this browser through the tabroost program.')} />}
            {hostConnected && !clients.length && (
              <p class="quiet">{t('None is connected. Restart your AI app, and ask it to list your open tabs.')}</p>
            )}
            <ul class="plain-list ruled">
              {clients.map(({ title, connected }) => (
                <li class="row">
                  <span class="grow">{title}</span>
                  <Tag tone={connected ? 'good' : 'plain'}>{connected ? t('Connected') : t('Away')}</Tag>
                </li>
              ))}
            </ul>
          </Card>
          <Card
            title={t('Tabs in use')}
            beside={
              !stopped && (
                <Button look="danger" onClick={() => call('person.stop')}>
                  {t('Stop everything')}
                </Button>
              )
            }
          >
            {!tabs.length && <p class="quiet">{t('No tab is in use.')}</p>}
            <ul class="plain-list ruled">
              {tabs.map(({ tabId, title, url, users }) => (
                <li key={tabId}>
                  <p class="line">{title || url}</p>
                  <p class="quiet">{users.join(', ')}</p>
                </li>
              ))}
            </ul>
          </Card>
          <Card title={t('This profile')}>
            <ProfileForm saved={profileName ?? ''} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
