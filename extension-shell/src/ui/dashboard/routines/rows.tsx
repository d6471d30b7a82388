// Running a routine for each row of a spreadsheet.

import { useState } from 'preact/hooks';
import { call, useData, useLatest } from '../../kit/call';
import { Button, Tick } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Empty, Note } from '../../kit/layout';
import type { Routine } from '../../kit/routine';
import { Table } from '../../kit/table';
import { Message } from '../../kit/toast';
import { isUsed, paramLabel } from './edits';
import { RowsResult } from './rows-result';
import { Running, type Runs } from './runs';
import { type Column, fileOf, Mapping, meanings, ReadingOptions, type Sheet, SheetSource } from './sheet';
import { ValueFields } from './value-fields';

interface Preview {
  total: number;
  rows: { line: number; values: Record<string, string> }[];
}

const PREVIEW_ROWS = 5;

/** By routine, so that a look at its steps loses nothing. */
const sheets = new Map<string, Sheet | undefined>();

function Prepared({
  routine,
  runs,
  sheet,
  setSheet,
}: {
  routine: Routine;
  runs: Runs;
  sheet: Sheet;
  setSheet: (sheet?: Sheet) => void;
}) {
  const [{ name }, [inView, setInView]] = [routine, useState(false)];
  // With other values, its rows are no longer those that ran.
  const onChange = (change: Partial<Sheet>) => setSheet({ ...sheet, ...change, hasRun: false });
  const found = useLatest(
    useData(
      () => call<Column[]>('person.columns', { name, file: { ...sheet.contents, ...sheet.reading } }),
      [sheet.reading],
      0,
    ),
  );
  const [columns, used] = [found.value ?? [], routine.params.filter((param) => isUsed(routine, param.name))];
  const lacking = used.filter((param) => !meanings(sheet, columns).includes(param.name));
  const unfilled = lacking.filter((param) => sheet.shared[param.name] === undefined);
  const args = {
    name,
    file: fileOf(sheet, columns),
    params: Object.fromEntries(lacking.map((param) => [param.name, sheet.shared[param.name]])),
  };
  const isReady = found.value && !unfilled.length && lacking.length < used.length;
  const read = async () => (isReady ? call<Preview>('read_rows', { ...args, limit: PREVIEW_ROWS }) : null);
  const preview = useData(read, [columns, { ...sheet, contents: null, hasRun: null }, routine.params], 0);
  const [problem, rows] = [found.error ?? preview.error, preview.error ? undefined : preview.value];
  const start = async (flag?: string, mostRows?: number) => {
    const resultsAs = /\.(csv|tsv|txt)$/i.test(sheet.name) ? 'csv' : 'xlsx';
    await call('person.run', {
      run: { ...args, list: sheet.name, resultsAs, ...(flag && { [flag]: true }) },
      inView,
      mostRows,
    });
    setSheet({ ...sheet, hasRun: true });
  };
  if (runs.progress) return <Running routine={routine} progress={runs.progress} />;
  const result = runs.result?.hasRows && sheet.hasRun ? runs.result : undefined;
  return (
    <>
      <div aria-live="polite">{result && <RowsResult routine={routine} result={result} again={start} />}</div>
      <Card
        title={sheet.name}
        beside={
          <Button look="small" onClick={() => setSheet()}>
            {t('Use other rows')}
          </Button>
        }
      >
        {found.value && <h3>{t('What each column means')}</h3>}
        <Mapping {...{ sheet, onChange, columns }} params={used} />
        {found.value && lacking.length > 0 && (
          <>
            <h3>{t('The same in every row')}</h3>
            <ValueFields params={lacking} value={sheet.shared} onChange={(shared) => onChange({ shared })} />
          </>
        )}
        {found.value && !isReady && (
          <Note tone="warn">
            <p>
              {unfilled.length
                ? t('Choose a column, or give one value for all rows: $1.', unfilled.map(paramLabel).join(', '))
                : t('Choose what at least one column means.')}
            </p>
          </Note>
        )}
        {problem && (
          <div class="note bad" role="alert">
            <Message text={problem.message} />
            <p>{t('Correct the file, or say below how to read it.')}</p>
          </div>
        )}
        <ReadingOptions {...{ sheet, onChange, columns }} isOpen={!!problem} />
        {rows && (
          <>
            <h3>
              {rows.total > PREVIEW_ROWS
                ? t('What the first $1 of $2 rows will get', PREVIEW_ROWS, rows.total)
                : t('What each row will get')}
            </h3>
            <Table
              label={t('Preview')}
              headers={[t('Line'), ...used.map(paramLabel)]}
              rows={rows.rows.map(({ line, values }) => [
                `${line}`,
                ...used.map((param) => (param.secret ? '••••' : values[param.name])),
              ])}
            />
            <Tick label={t('Let me watch it in a tab')} value={inView} onChange={setInView} />
            {(!result || result.error) && (
              <div class="row">
                <Button look="primary" onClick={() => start()}>
                  {t('Run all rows ($1)', rows.total)}
                </Button>
                {rows.total > 1 && <Button onClick={() => start(undefined, 1)}>{t('Try the first row')}</Button>}
              </div>
            )}
          </>
        )}
      </Card>
    </>
  );
}

export function Rows({ routine, runs }: { routine: Routine; runs: Runs }) {
  const [sheet, show] = useState(sheets.get(routine.name));
  const setSheet = (sheet?: Sheet) => {
    sheets.set(routine.name, sheet);
    show(sheet);
  };
  if (sheet) return <Prepared key={sheet.id} {...{ routine, runs, sheet, setSheet }} />;
  if (runs.progress) return <Running routine={routine} progress={runs.progress} />;
  if (!routine.params.length) {
    return (
      <Empty title={t('Nothing varies yet')}>
        <p>
          {t(
            'Rows need a value that varies. Under Steps, change a step that types or chooses something, and tick “It varies”.',
          )}
        </p>
      </Empty>
    );
  }
  return (
    <>
      <SheetSource onSheet={setSheet} />
      {runs.result?.hasRows && <RowsResult routine={routine} result={runs.result} />}
    </>
  );
}
