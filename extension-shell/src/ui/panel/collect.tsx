// Collect data: point at one item, see the table, and take it from all its pages as a file or as a routine.

import { useState } from 'preact/hooks';
import { call, type Problem, useData } from '../kit/call';
import { Button, Field } from '../kit/controls';
import { download, fromBase64 } from '../kit/files';
import { t } from '../kit/i18n';
import { Note } from '../kit/layout';
import type { Target } from '../kit/routine';
import { describeTarget } from '../kit/steps';
import { Naming, Pointer, rethrow, SavedRoutine, Screen, Trouble, useMarks } from './parts';
import { ask, describe, type Handle, type Picked } from './picking';
import { FirstRows, inOrder, type Row } from './table';

interface Lists extends Picked {
  /** Those that the item is in, the nearest first. */
  lists: { id: number; target: Target; items: number[] }[];
  chosen: number;
  title: string;
}

interface Preview {
  columns: string[];
  rows: Row[];
  count: number;
  pager: 'found' | 'none' | 'doubtful' | 'number';
}

function aboutPages({ pager }: Preview, next?: Picked): string {
  if (pager === 'number') return t('That leads to just one page. Point at the control that says “next”.');
  if (next && pager === 'found') return t('$1 turns the page.', describeTarget(next.target));
  if (next) return t('What you pointed at cannot be used to turn the page. Point at the link or the button itself.');
  if (pager === 'doubtful') return t('It is not clear what turns the page. Point at it.');
  return pager === 'found' ? t('The next pages are collected too.') : t('No next page was found.');
}

async function saveFile(title: string, ending: string, shown: string[], rows: Row[]): Promise<void> {
  const words = title.replace(/[^\p{L}\p{N}]+/gu, ' ').slice(0, 60);
  const name = `${words.trim() || 'data'}.${ending}`;
  // An object would put a column such as "2024" first.
  const columns = inOrder(
    shown.filter((column) => column in (rows[0] ?? {})),
    rows,
  );
  const file = await ask<{ mimeType: string; base64: string }>('list.file', { name, columns, rows });
  download(name, fromBase64(file.base64), file.mimeType);
}

export function Collect({ tabId, onDone }: { tabId: number; onDone: () => void }) {
  const [stage, setStage] = useState<'list' | 'next' | 'shown' | 'collecting' | 'naming'>('list');
  const [[found, setFound], [next, setNext]] = [useState<Lists>(), useState<Picked>()];
  const [[limit, setLimit], [rows, setRows]] = [useState(''), useState<Row[]>()];
  const [[error, setError], [saved, setSaved]] = [useState<unknown>(), useState<{ name: string; warning?: string }>()];
  const [[preview, setPreview], [isHalfway, setHalfway]] = [useState<Preview>(), useState(false)];
  const list = found?.lists[found.chosen];
  const handle = found && list && { token: found.token, id: list.id };
  // Once the pages turn, the list that was pointed at is gone.
  const isLive = !!handle && stage !== 'collecting' && !rows;
  const load = async () => isLive && ask<Preview>('list.preview', { tabId, handle, next: next?.target });
  const read = useData(load, [isLive, handle, next?.target], 0);
  if (read.value && read.value !== preview) setPreview(read.value);
  const items = (isLive && stage === 'shown' && list?.items.map((id) => ({ token: handle.token, id }))) || [];
  useMarks(tabId, next && items.length ? [next, ...items] : items);
  const chosen = { tabId, url: found?.url, target: list?.target, next: next?.target, limit: +limit || undefined };

  const go = (to: typeof stage, problem?: unknown) => {
    setError(problem);
    setStage(to);
  };
  const onPick = async (picked: Handle | null) => {
    if (!picked) return found ? go('shown') : onDone();
    if (stage === 'next') setNext(await describe(tabId, picked, 'target'));
    else {
      const [lists, { title = '' }] = [await describe<Lists>(tabId, picked, 'list'), await chrome.tabs.get(tabId)];
      setFound({ ...lists, title });
      for (const forget of [setNext, setRows, setPreview]) forget(undefined);
      setHalfway(false);
    }
    go('shown');
  };
  const checkChoices = () => {
    if (limit && !/^[1-9]\d{0,4}$/.test(limit))
      throw new Error(t('The most rows must be a whole number from 1 to 99,999.'));
    if (preview && preview.pager !== 'found' && (next || preview.pager !== 'none'))
      throw new Error(aboutPages(preview, next));
  };
  const take = async (ending: string) => {
    checkChoices();
    if (!rows) go('collecting');
    try {
      // Not asked twice, as the second time would begin on a later page.
      const all = rows ?? (await call<Row[]>('pointing.list.collect', chosen));
      setRows(all);
      go('shown');
      await saveFile(found?.title ?? '', ending, preview?.columns ?? [], all);
    } catch (problem) {
      if (!rows) setFound(undefined);
      setHalfway(!rows);
      const isPartial = /^(limit_exceeded|not_found|ambiguous)$/.test((problem as Problem).code);
      go('shown', isPartial ? new Error(t('The list could not be read to its end.'), { cause: problem }) : problem);
    }
  };
  const save = async (name: string, replaces: boolean) => {
    const first = await ask<Row>('list.firstRowAnew', chosen).catch((problem) => {
      if (problem.code !== 'not_found') throw problem;
      throw new Error(t('The list is not there when the page is opened afresh. Record the steps that lead to it.'));
    });
    const reply = await call<{ name: string; isTaken: boolean }>('pointing.list.save', { ...chosen, name, replaces });
    const isSame = Object.entries(first ?? {}).every(([column, value]) => preview?.rows[0]?.[column] === value);
    const warning = t(
      'When the page is opened afresh, the list begins with another row. Check what the routine collects.',
    );
    if (!reply.isTaken) setSaved({ name: reply.name, warning: isSame && first ? undefined : warning });
    return reply;
  };

  if (saved) return <SavedRoutine {...saved} onDone={onDone} />;
  const resize = (by: number, text: string) =>
    found &&
    isLive &&
    found.lists.length > 1 && (
      <Button
        look="small"
        disabled={!found.lists[found.chosen + by]}
        onClick={() => setFound({ ...found, chosen: found.chosen + by })}
      >
        {text}
      </Button>
    );
  return (
    <Screen title={t('Collect data')}>
      <Trouble error={error ?? read.error} />
      {isHalfway && <p>{t('Nothing was saved. Go back to the first page of the list, and point at it again.')}</p>}
      {(stage === 'list' || stage === 'next') && (
        <Pointer
          key={stage}
          tabId={tabId}
          hint={stage === 'list' ? t('Click one item of the list') : t('Click what leads to the next page')}
          snaps={stage === 'next'}
          mayPause={stage === 'list'}
          onPick={onPick}
          onError={(problem) => go('shown', problem)}
        />
      )}
      {stage === 'collecting' && (
        <section class="card stack">
          <p role="status">{t('Collecting. Leave the tab alone while its pages turn.')}</p>
          <progress aria-label={t('Collecting')} />
          <div class="row">
            <Button onClick={() => ask('cancel', { tabId })}>{t('Stop')}</Button>
          </div>
        </section>
      )}
      {(stage === 'shown' || stage === 'naming') && (
        <section class="card stack">
          {found && preview && (
            <>
              <h2 aria-live="polite">
                {rows ? t('Rows collected: $1', rows.length) : t('Rows on this page: $1', preview.count)}
              </h2>
              <FirstRows columns={preview.columns} rows={preview.rows} />
            </>
          )}
          <div class="row">
            {resize(1, t('Wider'))}
            {resize(-1, t('Narrower'))}
            <Button look="small" onClick={() => go('list')}>
              {t('Point again')}
            </Button>
          </div>
        </section>
      )}
      {stage === 'shown' && found && preview && (
        <>
          {!rows && (
            <>
              <Note tone={preview.pager === 'found' ? 'good' : 'warn'}>
                <p>{aboutPages(preview, next)}</p>
                <Button look="small" onClick={() => go('next')}>
                  {t('Point at “next page”')}
                </Button>
              </Note>
              <Field label={t('Most rows')} type="number" placeholder={t('All')} value={limit} onChange={setLimit} />
            </>
          )}
          <div class="row">
            <Button look="primary" onClick={() => take('xlsx')}>
              {t('Download for Excel')}
            </Button>
            <Button onClick={() => take('csv')}>{t('Download CSV')}</Button>
            <Button
              onClick={() =>
                Promise.resolve()
                  .then(checkChoices)
                  .then(() => go('naming'), rethrow)
              }
            >
              {t('Save as a routine')}
            </Button>
            <Button onClick={onDone}>{rows ? t('Done') : t('Cancel')}</Button>
          </div>
        </>
      )}
      {stage === 'naming' && (
        <Naming
          name={t('Collect $1', found?.title.slice(0, 60) ?? '')}
          submit={t('Save')}
          save={save}
          onSaved={() => {}}
          beside={<Button onClick={() => go('shown')}>{t('Back')}</Button>}
        />
      )}
    </Screen>
  );
}
