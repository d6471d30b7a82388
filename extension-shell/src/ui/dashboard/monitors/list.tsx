// All monitors, with search, tags and bulk actions.

import { useState } from 'preact/hooks';
import { call, useData } from '../../kit/call';
import { Button, Choice, Field } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Empty, Loaded, Tag } from '../../kit/layout';
import { StartButton } from '../parts/address';
import { toggled } from '../parts/channels';
import { bare, Heading } from '../parts/heading';
import { link, useQuery } from '../parts/route';
import { Ago } from '../parts/time';
import { BulkActions } from './bulk';
import { ImportButton } from './importing';
import { amount, type Monitor, needsAttention, State, titleOf } from './monitor';

const PAGE = 50;

function Row({
  monitor,
  isChosen,
  onChoose,
}: {
  monitor: Monitor;
  isChosen: boolean;
  onChoose: (is: boolean) => void;
}) {
  const { monitorId, label, url, tags = [], value, lastChangeAt } = monitor;
  return (
    <li class="entry">
      <input
        type="checkbox"
        aria-label={t('Select $1', titleOf(monitor))}
        checked={isChosen}
        onChange={(event) => onChoose(event.currentTarget.checked)}
      />
      <div class="name">
        <a class="line" href={link('monitors', monitorId)}>
          {titleOf(monitor)}
        </a>
        <div class="row quiet">
          {label && <span class="line">{bare(url)}</span>}
          {tags.map((tag) => (
            <Tag key={tag}>{tag}</Tag>
          ))}
        </div>
      </div>
      <div class="facts">
        <strong>{value !== null && amount(value, monitor)}</strong>
        <span class="quiet">
          {lastChangeAt ? (
            <>
              {t('Changed')} <Ago at={lastChangeAt} />
            </>
          ) : (
            t('No change yet')
          )}
        </span>
        <span>
          <State monitor={monitor} />
        </span>
      </div>
    </li>
  );
}

function Monitors({ all }: { all: Monitor[] }) {
  const [search, tag, show] = [useQuery('search'), useQuery('tag'), useQuery('show')];
  const [[ids, setIds], [count, setCount]] = [useState<string[]>([]), useState(PAGE)];
  const words = search.value.toLowerCase().split(/\s+/);
  const fits = (monitor: Monitor) =>
    words.every((word) => `${monitor.label} ${monitor.url} ${monitor.tags ?? ''}`.toLowerCase().includes(word)) &&
    (!tag.value || monitor.tags?.includes(tag.value)) &&
    ({ trouble: needsAttention(monitor), paused: monitor.status !== 'active' }[show.value] ?? true);
  const shown = all.filter(fits).sort((a, b) => +needsAttention(b) - +needsAttention(a));
  // What a filter hides is not acted on.
  const chosen = shown.filter(({ monitorId }) => ids.includes(monitorId));
  const tags = [...new Set([...all.flatMap(({ tags = [] }) => tags), tag.value])].filter(Boolean).sort();
  return (
    <>
      <div class="filters">
        <Field label={t('Search')} type="search" {...search} />
        <Choice
          label={t('Tag')}
          {...tag}
          options={[['', t('Any')], ...tags.map((one): [string, string] => [one, one])]}
        />
        <Choice
          label={t('Show')}
          {...show}
          options={[
            ['', t('All')],
            ['trouble', t('Need attention ($1)', all.filter(needsAttention).length)],
            ['paused', t('Paused')],
          ]}
        />
      </div>
      <div class="card list">
        <div class="row head">
          <label class="tick grow">
            <input
              type="checkbox"
              checked={chosen.length > 0 && chosen.length === shown.length}
              indeterminate={chosen.length > 0 && chosen.length < shown.length}
              onChange={(event) => setIds(event.currentTarget.checked ? shown.map(({ monitorId }) => monitorId) : [])}
            />
            {chosen.length ? t('$1 of $2 selected', chosen.length, shown.length) : t('Select all $1', shown.length)}
          </label>
          {chosen.length > 0 && <BulkActions monitors={chosen} />}
        </div>
        <ul class="plain-list">
          {shown.slice(0, count).map((monitor) => (
            <Row
              key={monitor.monitorId}
              monitor={monitor}
              isChosen={ids.includes(monitor.monitorId)}
              onChoose={(is) => setIds(toggled(ids, monitor.monitorId, is))}
            />
          ))}
        </ul>
        {!shown.length && <p class="entry quiet">{t('No monitor fits. Change the search or the filters.')}</p>}
      </div>
      {shown.length > count && (
        <Button onClick={() => setCount(count + 2 * PAGE)}>{t('Show more ($1 left)', shown.length - count)}</Button>
      )}
    </>
  );
}

export function MonitorList() {
  const monitors = useData(async () => (await call<Monitor[]>('person.monitors')).reverse());
  return (
    <>
      <Heading title={t('Monitors')}>
        <ImportButton />
        <StartButton job="watch" look="primary" />
      </Heading>
      <Loaded data={monitors}>
        {(all) =>
          all.length ? (
            <Monitors all={all} />
          ) : (
            <Empty title={t('No page is being watched')}>
              <p>{t('Go to a page, right-click it and choose “Watch this page”. Or start here, with its address.')}</p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
