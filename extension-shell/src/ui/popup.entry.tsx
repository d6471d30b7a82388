// The toolbar's popup: what can be done with this page, what waits for the person, and Stop.

import { call, useData } from './kit/call';
import { Button } from './kit/controls';
import { t } from './kit/i18n';
import { Loaded, mount, Note, Tag } from './kit/layout';
import { OpenQuestion, useQuestions } from './kit/questions';
import { type Status, useStatus } from './kit/status';
import { Flows } from './panel/flows';
import { activeTab, type Flow, openDashboard, openPanel } from './panel/task';

const tab = await activeTab();
const windowId = tab?.windowId as number;
const start = (flow: Flow, tabId: number) => openPanel(windowId, { flow, tabId }).then(close);
const open = (route: string) => () => openDashboard(route).then(close);

function Questions() {
  const waiting = useQuestions().value?.filter(({ allowed }) => allowed === null) ?? [];
  return waiting.map((question) => <OpenQuestion key={question.id} {...question} />);
}

function Offers() {
  const draft = useData(() => call<{ status: string } | null>('pointing.recording.view'), [], 0).value;
  if (!draft) return <Flows tab={tab} onStart={start} />;
  return (
    <Note tone="warn">
      <p>{draft.status === 'ended' ? t('A recording is not saved yet.') : t('A task is being recorded.')}</p>
      <Button onClick={() => chrome.sidePanel.open({ windowId }).then(close)}>{t('Show its steps')}</Button>
    </Note>
  );
}

function Places({ unread }: { unread?: number }) {
  return (
    <nav class="places" aria-label={t('Dashboard')}>
      <Button onClick={open('')}>{t('Dashboard')}</Button>
      <Button onClick={open('#/alerts')}>
        {t('Alerts')} {!!unread && <Tag tone="bad">{unread}</Tag>}
      </Button>
      <Button onClick={open('#/settings')}>{t('Settings')}</Button>
    </nav>
  );
}

function Users({ status: { clients, tabs, stopped } }: { status: Status }) {
  return (
    <section class="stack users">
      {!!tabs.length && (
        <ul class="plain-list stack" aria-label={t('Tabs in use')}>
          {tabs.map(({ tabId, title, url, users }) => (
            <li key={tabId} title={url}>
              <p class="line">{title || url}</p>
              <p class="quiet">{users.length ? t('In use by $1', users.join(', ')) : t('In use')}</p>
            </li>
          ))}
        </ul>
      )}
      <div class="row">
        <p class="grow quiet">
          {clients.length
            ? t(
                'Agents: $1',
                clients.map(({ title, connected }) => (connected ? title : t('$1 (away)', title))).join(', '),
              )
            : t('No agent is connected.')}
        </p>
        <Button look={stopped ? 'primary' : undefined} onClick={() => call(stopped ? 'person.resume' : 'person.stop')}>
          {stopped ? t('Resume') : t('Stop')}
        </Button>
      </div>
    </section>
  );
}

function State({ status: { stopped, clients } }: { status: Status }) {
  if (stopped) return <Tag tone="bad">{t('Stopped')}</Tag>;
  return clients.some(({ connected }) => connected) ? <Tag tone="good">{t('Connected')}</Tag> : <Tag>{t('Ready')}</Tag>;
}

function Popup() {
  const data = useStatus();
  return (
    <main class="popup stack">
      <div class="row">
        <img src="icon.png" alt="" width="22" height="22" />
        <h1 class="grow line">
          tabroost <span class="quiet">{data.value?.profileName}</span>
        </h1>
        <p role="status">{data.value && <State status={data.value} />}</p>
      </div>
      <Questions />
      {data.value?.stopped ? (
        <Note tone="bad">
          <p>{t('No agent, monitor or schedule can use this browser until you resume.')}</p>
        </Note>
      ) : (
        <Offers />
      )}
      <Places unread={data.value?.unreadAlerts} />
      <Loaded data={data}>{(status) => <Users status={status} />}</Loaded>
    </main>
  );
}

mount('tabroost', <Popup />);
