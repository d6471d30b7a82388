// Watch this page: point at a part, see what a monitor would read there, and start one.

import { useState } from 'preact/hooks';
import { useData, useLatest } from '../kit/call';
import { Button } from '../kit/controls';
import { t } from '../kit/i18n';
import { Note } from '../kit/layout';
import { DashboardLink, Pointer, rethrow, Screen, Trouble, useMarks } from './parts';
import { ask, describe, type Handle, type Picked } from './picking';
import { amountOf, type Part, type Preview, type Started, WatchForm } from './watch-form';

const SHOWN_LINES = 6;

interface Chosen {
  url: string;
  /** None for the whole page. */
  picked?: Picked;
  /** Those that it was widened from. */
  inner: Picked[];
}

function Reading({ preview, isPage }: { preview: Preview; isPage: boolean }) {
  const { number, inStock, lines, lineCount } = preview;
  const stock = inStock === null ? '' : inStock ? t('in stock') : t('sold out');
  const gist = [number && (number.currency || (!isPage && lineCount === 1)) ? amountOf(number) : '', stock];
  const headline = gist.filter(Boolean).join(', ');
  return (
    <div class="stack tight" aria-live="polite">
      {headline && <p class="gist">{headline}</p>}
      <ul class="plain-list reading" hidden={lines.join() === headline}>
        {lines.slice(0, SHOWN_LINES).map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {lineCount > SHOWN_LINES && <p class="quiet">{t('More lines: $1', lineCount - SHOWN_LINES)}</p>}
      {!lineCount && <p class="quiet">{t('There is no text here. Make it wider, or point at something else.')}</p>}
    </div>
  );
}

function Watching({ monitor, onDone }: { monitor: Started; onDone: () => void }) {
  return (
    <Screen title={t('Watching')}>
      <Note tone="good">
        <p>
          {t('“$1” is checked whenever this browser is open.', monitor.label)}{' '}
          {monitor.follows?.currency && t('It is now $1.', amountOf(monitor.follows))}
        </p>
      </Note>
      {monitor.conditionHolds && (
        <Note tone="warn">
          <p>{t('What you wait for is true already. You are told only when it comes true again.')}</p>
        </Note>
      )}
      <p class="quiet">{t('Alerts show on the toolbar button. The settings can also send them elsewhere.')}</p>
      <div class="row">
        <DashboardLink route={`#/monitors/${monitor.monitorId}`}>{t('Open the monitor')}</DashboardLink>
        <Button onClick={onDone}>{t('Done')}</Button>
      </div>
    </Screen>
  );
}

export function Watch({ tabId, onDone }: { tabId: number; onDone: () => void }) {
  const [pointing, setPointing] = useState<'region' | 'ignore' | undefined>('region');
  const [[chosen, setChosen], [ignored, setIgnored]] = [useState<Chosen>(), useState<Picked[]>([])];
  const [[error, setError], [started, setStarted]] = [useState<unknown>(), useState<Started>()];
  const { picked, inner = [], url = '' } = chosen ?? {};
  const part: Part = { url, selectors: picked?.selectors ?? [], ignore: ignored.map(({ selector }) => selector) };
  const read = useData(async () => chosen && ask<Preview>('preview', { tabId, ...part }), [chosen?.url, part], 0);
  // The last one stays while the next is read, so that the form keeps its place and what was typed.
  const preview = useLatest(read).value;
  useMarks(tabId, picked && !started && pointing !== 'region' ? [picked] : [], started ? [] : ignored);

  const point = (purpose?: 'region' | 'ignore', problem?: unknown) => {
    setError(problem);
    setPointing(purpose);
  };
  const choose = (next: Chosen) => {
    if (next.url !== url) setIgnored([]);
    setChosen(next);
    point();
  };
  const onPick = async (handle: Handle | null) => {
    if (!handle || !pointing) return chosen ? point() : onDone();
    const next = await describe(tabId, handle, pointing);
    if (pointing === 'region') return choose({ url: next.url, picked: next, inner: [] });
    setIgnored([...ignored.filter(({ selector }) => selector !== next.selector), next]);
    point();
  };
  const resize = async (id: number | null | undefined, inner: Picked[]) => {
    if (picked && id) choose({ url, inner, picked: await describe(tabId, { ...picked, id }, 'region').catch(rethrow) });
  };
  const takePage = async () => choose({ url: (await chrome.tabs.get(tabId)).url ?? '', inner: [] });
  const narrower = inner.at(-1)?.id ?? picked?.narrower;

  if (started) return <Watching monitor={started} onDone={onDone} />;
  return (
    <Screen title={t('Watch this page')}>
      <Trouble error={error ?? read.error} />
      {pointing && (
        <Pointer
          key={pointing}
          tabId={tabId}
          hint={pointing === 'region' ? t('Click the part to watch') : t('Click the part to ignore')}
          mayPause={pointing === 'region'}
          onPick={onPick}
          onError={(problem) => point(undefined, problem)}
        >
          {pointing === 'region' && <Button onClick={takePage}>{t('Watch the whole page')}</Button>}
        </Pointer>
      )}
      <div class="stack" hidden={!!pointing}>
        <section class="card stack">
          <h2>{picked || !chosen ? t('What is watched') : t('The whole page is watched')}</h2>
          {preview && chosen && <Reading preview={preview} isPage={!picked} />}
          <div class="row">
            {picked && (
              <>
                <Button look="small" disabled={!picked.wider} onClick={() => resize(picked.wider, [...inner, picked])}>
                  {t('Wider')}
                </Button>
                <Button look="small" disabled={!narrower} onClick={() => resize(narrower, inner.slice(0, -1))}>
                  {t('Narrower')}
                </Button>
              </>
            )}
            <Button look="small" onClick={() => point('region')}>
              {t('Point again')}
            </Button>
            {chosen && (
              <Button look="small" onClick={() => point('ignore')}>
                {t('Ignore a part')}
              </Button>
            )}
          </div>
          {ignored.map((one) => (
            <div key={one.selector} class="row ignored">
              <p class="grow line quiet">{t('Ignored: $1', one.text || t('a part without text'))}</p>
              <Button
                look="bare"
                label={t('Do not ignore $1', one.text)}
                onClick={() => setIgnored(ignored.filter((other) => other !== one))}
              >
                ✕
              </Button>
            </div>
          ))}
        </section>
        {preview && chosen && (
          <WatchForm {...{ part, preview }} isCurrent={!!read.value} onStarted={setStarted} onCancel={onDone} />
        )}
      </div>
    </Screen>
  );
}
