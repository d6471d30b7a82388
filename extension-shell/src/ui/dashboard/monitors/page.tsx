// One monitor: its state, what is wrong and the step that mends it, and its history.

import { useState } from 'preact/hooks';
import { useData } from '../../kit/call';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Empty, Loaded, Note, Tag } from '../../kit/layout';
import { Message, toast } from '../../kit/toast';
import { pointAt } from '../../pointing';
import { remove } from '../parts/deleting';
import { Heading, SiteLink } from '../parts/heading';
import { go } from '../parts/route';
import { Ago, every } from '../parts/time';
import { allow } from '../settings/extras';
import { MonitorForm } from './form';
import { History, Reading } from './history';
import { amount, describeWhen, type Monitor, manage, needsAttention, State, titleOf } from './monitor';

async function check(monitorId: string): Promise<void> {
  const { snapshot } = await manage<{ snapshot: { error?: string; changed: boolean } }>('check', monitorId);
  if (snapshot.error) throw new Error(t('The check failed. The note above says why.'));
  toast(snapshot.changed ? t('The page has changed.') : t('Nothing has changed.'));
}

function Trouble({ monitor: { monitorId, url, health, lastError, jsonPath } }: { monitor: Monitor }) {
  const pointAgain = async () => {
    const picked = await pointAt({ url }, 'region');
    if (!picked) return;
    await manage('update', monitorId, { selector: picked.selector });
    toast(t('Now watching “$1”.', picked.text));
  };
  const visit = (text: string) => (
    <a class="button primary" href={url} target="_blank" rel="noreferrer">
      {text}
    </a>
  );
  const [what, step] =
    health === 'login_required'
      ? [t('The site has logged you out. Log in, and the next check will work again.'), visit(t('Log in'))]
      : health === 'missing' && !jsonPath
        ? [
            t('The part that you watch is no longer on the page.'),
            <Button look="primary" onClick={pointAgain}>
              {t('Point at it again')}
            </Button>,
          ]
        : [t('The page could not be read. See whether it opens for you, or has moved.'), visit(t('Open the page'))];
  return (
    <Note tone="bad">
      <div class="message">
        <p>
          <strong>{what}</strong>
        </p>
        {lastError &&
          (health === 'error' ? (
            <Message text={lastError} />
          ) : (
            <details>
              <summary>{t('Technical details')}</summary>
              {lastError}
            </details>
          ))}
      </div>
      {step}
    </Note>
  );
}

function Facts({ monitor }: { monitor: Monitor }) {
  const { value, intervalMinutes, hours, lastRunAt } = monitor;
  const facts = [
    value !== null && [t('Now'), amount(value, monitor)],
    [t('Alerts when'), describeWhen(monitor)],
    [t('Checks'), [every(intervalMinutes), hours].filter(Boolean).join(', ')],
    [t('Last check'), lastRunAt ? <Ago at={lastRunAt} /> : t('None yet')],
  ];
  return (
    <dl class="card figures">
      {facts.map(
        (fact) =>
          fact && (
            <div>
              <dt class="quiet">{fact[0]}</dt>
              <dd>{fact[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Details({ monitor }: { monitor: Monitor }) {
  const [[isEditing, setEditing], { monitorId, url, status, tags = [] }] = [useState(false), monitor];
  const discard = () => remove('monitor', [monitorId], t('Deleted $1.', titleOf(monitor))).then(() => go('monitors'));
  const under = (
    <div class="row">
      <State monitor={monitor} />
      {tags.map((tag) => (
        <Tag key={tag}>{tag}</Tag>
      ))}
      <SiteLink url={url} />
    </div>
  );
  return (
    <>
      <Heading title={titleOf(monitor)} above={['monitors', t('Monitors')]} under={under}>
        <Button onClick={() => check(monitorId)}>{t('Check now')}</Button>
        <Button onClick={() => manage(status === 'active' ? 'pause' : 'resume', monitorId)}>
          {status === 'active' ? t('Pause') : t('Resume')}
        </Button>
        <Button onClick={() => setEditing(true)}>{t('Edit')}</Button>
        <Button onClick={discard}>{t('Delete')}</Button>
      </Heading>
      {needsAttention(monitor) && <Trouble monitor={monitor} />}
      {monitor.warning && (
        <Note tone="warn">
          <p>{t('Its alerts cannot show on your desktop until you allow that.')}</p>
          <Button onClick={() => allow('notifications')}>{t('Allow notifications')}</Button>
        </Note>
      )}
      <Facts monitor={monitor} />
      <History monitor={monitor} />
      <Reading monitor={monitor} />
      {isEditing && <MonitorForm monitor={monitor} onClose={() => setEditing(false)} />}
    </>
  );
}

export function MonitorPage({ id }: { id: string }) {
  const status = useData(
    async () => (await manage<{ monitors: Monitor[] }>('status', id, { includeSnapshot: true })).monitors,
  );
  return (
    <Loaded data={status}>
      {([monitor]) =>
        monitor ? (
          <Details monitor={monitor} />
        ) : (
          <>
            <Heading title={t('Monitor')} above={['monitors', t('Monitors')]} />
            <Empty title={t('This monitor has been deleted')}>
              <p>{t('The others are under Monitors.')}</p>
            </Empty>
          </>
        )
      }
    </Loaded>
  );
}
