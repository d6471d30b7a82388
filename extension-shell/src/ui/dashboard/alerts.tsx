// What monitors and schedules have told the person.

import { useState } from 'preact/hooks';
import { call, useData } from '../kit/call';
import { Button, Choice } from '../kit/controls';
import { t } from '../kit/i18n';
import { Empty, Loaded, Note, Tag } from '../kit/layout';
import { Message } from '../kit/toast';
import { Diff } from './parts/diff';
import { bare, Heading, SiteLink } from './parts/heading';
import { Picture } from './parts/picture';
import { link, useQuery } from './parts/route';
import { Ago } from './parts/time';

interface Delivery {
  name?: string;
  status: 'pending' | 'delivered' | 'failed';
  error: string | null;
}

interface Alert {
  id: string;
  monitorId: string;
  scheduleId?: string;
  label: string;
  url: string;
  link?: string;
  capturedAt: string;
  reason: string;
  diff: string;
  read: boolean;
  pictureId?: string;
  routine?: string;
  webhook?: Delivery;
  channels?: Delivery[];
}

const ALL = 500;
const PAGE = 30;

function Sent({ name = t('its webhook'), status, error }: Delivery) {
  if (!error) return <Tag>{status === 'delivered' ? t('Sent to $1', name) : t('Waiting to go to $1', name)}</Tag>;
  return (
    <Note tone={status === 'failed' ? 'bad' : 'warn'}>
      <Message
        text={status === 'failed' ? t('Not sent to $1. $2', name, error) : t('Still trying $1. $2', name, error)}
      />
      <a href={link('settings', 'alerts')}>{t('Check where alerts go')}</a>
    </Note>
  );
}

function Entry({ alert }: { alert: Alert }) {
  const { monitorId, scheduleId, label, url, reason, diff, pictureId, routine, webhook, channels = [] } = alert;
  const [title, source] = [
    label || bare(url),
    scheduleId ? link('schedules') : monitorId && link('monitors', monitorId),
  ];
  return (
    <li class={alert.read ? 'card stack' : 'card stack unread'}>
      <div class="row">
        <h2 class="grow">{source ? <a href={source}>{title}</a> : title}</h2>
        {!alert.read && <Tag tone="warn">{t('New')}</Tag>}
        <span class="quiet">
          <Ago at={alert.capturedAt} />
        </span>
      </div>
      <Message text={reason} />
      {diff && <Diff text={diff} />}
      {pictureId && <Picture id={pictureId} label={t('The page at that time')} />}
      <div class="row">
        <SiteLink url={alert.link ?? url}>{alert.link ? t('Open the new item') : t('Open the page')}</SiteLink>
        {[...channels, ...(webhook ? [webhook] : [])].map((delivery) => (
          <Sent key={delivery.name} {...delivery} />
        ))}
        {routine === 'passed' && <Tag tone="good">{t('Its routine passed')}</Tag>}
        {routine?.startsWith('failed') && <Tag tone="bad">{t('Its routine failed')}</Tag>}
      </div>
    </li>
  );
}

export function AlertsPage() {
  const alerts = useData(async () => (await call<{ alerts: Alert[] }>('list_alerts', { limit: ALL })).alerts.reverse());
  const [show, [count, setCount]] = [useQuery('show'), useState(PAGE)];
  const shown = alerts.value?.filter(({ read }) => show.value !== 'new' || !read) ?? [];
  return (
    <>
      <Heading title={t('Alerts')}>
        {alerts.value?.some(({ read }) => !read) && (
          <Button onClick={() => call('list_alerts', { markRead: true, limit: ALL })}>{t('Mark all as read')}</Button>
        )}
      </Heading>
      <Loaded data={alerts}>
        {(all) =>
          all.length ? (
            <>
              <div class="row">
                <Choice
                  label={t('Show')}
                  {...show}
                  options={[
                    ['', t('All alerts')],
                    ['new', t('New ones')],
                  ]}
                />
              </div>
              <ol class="stack plain-list">
                {shown.slice(0, count).map((alert) => (
                  <Entry key={alert.id} alert={alert} />
                ))}
              </ol>
              {!shown.length && <p class="quiet">{t('You have read them all.')}</p>}
              {shown.length > count && <Button onClick={() => setCount(count + PAGE)}>{t('Show older alerts')}</Button>}
            </>
          ) : (
            <Empty title={t('No alerts yet')}>
              <p>{t('When a page that you watch changes, or a schedule fails, you see it here and on the toolbar.')}</p>
              <a href={link('settings', 'alerts')}>{t('Choose where else alerts go')}</a>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
