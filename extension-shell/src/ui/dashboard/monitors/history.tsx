// What a monitor has seen: its number, its changes, and what it passes over.

import { useState } from 'preact/hooks';
import { useData, useLatest } from '../../kit/call';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Loaded, Tag } from '../../kit/layout';
import { toggled } from '../parts/channels';
import { Diff, readable } from '../parts/diff';
import { Picture } from '../parts/picture';
import { dateAndTime } from '../parts/time';
import { type Monitor, manage } from './monitor';
import { Plot, type Point } from './plot';

interface Past {
  changes: { id: string; capturedAt: string; diff: string; alerted: boolean; pictureId?: string }[];
  numbers: Point[];
}

const PAGE = 20;

async function load(monitorId: string, pages: number): Promise<Past> {
  const past = await manage<Past>('history', monitorId, { limit: PAGE });
  for (let page = 1; page < pages && past.changes.length === page * PAGE; page++) {
    const before = past.changes.at(-1)?.capturedAt;
    past.changes.push(...(await manage<Past>('history', monitorId, { limit: PAGE, before })).changes);
  }
  return past;
}

export function History({ monitor }: { monitor: Monitor }) {
  const [pages, setPages] = useState(1);
  const past = useLatest(useData(() => load(monitor.monitorId, pages), [pages, monitor.captureCount], 0));
  return (
    <Loaded data={past}>
      {({ changes, numbers }) => (
        <>
          {numbers.length > 1 && (
            <Card title={t('The number over time')}>
              <Plot points={numbers} monitor={monitor} />
            </Card>
          )}
          <Card title={t('Changes')}>
            {!changes.length && (
              <p class="quiet">{t('Nothing has changed yet. Each change will be listed here for a year.')}</p>
            )}
            <ol class="plain-list ruled">
              {changes.map(({ id, capturedAt, diff, alerted, pictureId }) => (
                <li key={id} class="stack">
                  <div class="row">
                    <h3>{dateAndTime(capturedAt)}</h3>
                    {alerted && <Tag tone="warn">{t('Alerted')}</Tag>}
                  </div>
                  <Diff text={diff} />
                  {pictureId && <Picture id={pictureId} label={t('The page, with what changed marked')} />}
                </li>
              ))}
            </ol>
            {changes.length === pages * PAGE && (
              <Button onClick={() => setPages(pages + 1)}>{t('Show older changes')}</Button>
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}

export function Reading({ monitor: { monitorId, lastSnapshot, noise, keep = [] } }: { monitor: Monitor }) {
  const patterns = [...new Set([...noise.map(({ pattern }) => pattern), ...keep])];
  return (
    <Card title={t('What it reads')}>
      <details>
        <summary>{t('The text at the last check')}</summary>
        <p class="lines">{lastSnapshot?.split('\n').slice(0, 2000).map(readable).join('\n') || t('There was none.')}</p>
      </details>
      {patterns.length > 0 && (
        <details>
          <summary>{t('Passed over, as it varies by itself ($1)', patterns.length)}</summary>
          <ul class="plain-list ruled">
            {patterns.map((pattern) => (
              <li key={pattern} class="row">
                <span class="grow">{readable(pattern)}</span>
                <Button
                  look="small"
                  onClick={() => manage('update', monitorId, { keep: toggled(keep, pattern, !keep.includes(pattern)) })}
                >
                  {keep.includes(pattern) ? t('Pass over it again') : t('Watch this too')}
                </Button>
              </li>
            ))}
          </ul>
        </details>
      )}
    </Card>
  );
}
