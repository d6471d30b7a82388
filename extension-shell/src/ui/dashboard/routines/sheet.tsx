// Giving a spreadsheet, and saying what its columns mean.

import { useState } from 'preact/hooks';
import { Choice, Field, FileButton, Form, Tick } from '../../kit/controls';
import { toBase64 } from '../../kit/files';
import { t } from '../../kit/i18n';
import { Card } from '../../kit/layout';
import type { Param } from '../../kit/routine';
import { attempt } from '../../kit/toast';
import { toggled } from '../parts/channels';
import { paramLabel } from './edits';
import type { Given } from './value-fields';

const MOST_BYTES = 16 << 20;

export interface Sheet {
  id: string;
  name: string;
  contents: { base64: string } | { text: string };
  reading: { sheet?: string; encoding?: string; dateOrder?: string; decimalMark?: string };
  /** A parameter's name, or nothing for a column that is left out, by the column's index. */
  chosen: Record<number, string>;
  asWritten: number[];
  /** For the parameters that have no column. */
  shared: Given;
  /** Whether the last run was of this very sheet. */
  hasRun?: boolean;
}

export interface Column {
  header: string;
  param: string | null;
}

const sheetOf = (name: string, contents: Sheet['contents']): Sheet => ({
  id: crypto.randomUUID(),
  name,
  contents,
  reading: {},
  chosen: {},
  asWritten: [],
  shared: {},
});

export const meanings = (sheet: Sheet, columns: Column[]): string[] =>
  columns.map(({ param }, at) => sheet.chosen[at] ?? param ?? '');

/** The `file` of a command. */
export function fileOf(sheet: Sheet, columns: Column[]): object {
  // A number would fit a title above the header too, so it is only for a header that does not tell its column.
  const keys = columns.map(({ header }, at) =>
    /\p{L}/u.test(header) && columns.filter((other) => other.header.toLowerCase() === header.toLowerCase()).length === 1
      ? header
      : `${at + 1}`,
  );
  const params = meanings(sheet, columns);
  return {
    ...sheet.contents,
    ...sheet.reading,
    columns: Object.fromEntries(keys.map((key, at) => [key, params[at]]).filter(([, param]) => param)),
    ignoreColumns: keys.filter((_, at) => !params[at]),
    asWritten: sheet.asWritten.map((at) => keys[at]),
  };
}

export function SheetSource({ onSheet }: { onSheet: (sheet: Sheet) => void }) {
  const [[text, setText], [isOver, setOver]] = [useState(''), useState(false)];
  const take = async (file: File) => {
    if (file.size > MOST_BYTES) throw new Error(t('That file is over 16 MB. Split it into smaller ones.'));
    onSheet(sheetOf(file.name, { base64: await toBase64(file) }));
  };
  const drag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setOver(event.type === 'dragover');
    const [file] = event.dataTransfer.files;
    if (event.type === 'drop' && file) attempt(() => take(file));
  };
  return (
    <Card title={t('Run it for each row of a spreadsheet')}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: its button does the same */}
      <div
        class={isOver ? 'empty stack drop over' : 'empty stack drop'}
        onDragOver={drag}
        onDragLeave={drag}
        onDrop={drag}
      >
        <p>{t('Drop a CSV, Excel or .ods file here. Its first row names the columns.')}</p>
        <FileButton accept=".csv,.tsv,.txt,.xlsx,.ods" onFile={take}>
          {t('Choose a file')}
        </FileButton>
      </div>
      <Form submit={t('Use these cells')} onSubmit={() => onSheet(sheetOf(t('Pasted cells'), { text }))}>
        <Field label={t('Or paste cells, with their header')} rows={3} value={text} onChange={setText} required />
      </Form>
    </Card>
  );
}

interface Props {
  sheet: Sheet;
  onChange: (change: Partial<Sheet>) => void;
}

export function Mapping({ sheet, onChange, columns, params }: Props & { columns: Column[]; params: Param[] }) {
  const options: [string, string][] = [
    ['', t('Leave it out')],
    ...params.map((param): [string, string] => [param.name, paramLabel(param)]),
  ];
  return (
    <div class="fields">
      {meanings(sheet, columns).map((param, at) => (
        <Choice
          label={columns[at].header ? t('Column “$1”', columns[at].header) : t('Column $1', at + 1)}
          value={param}
          onChange={(name) => onChange({ chosen: { ...sheet.chosen, [at]: name } })}
          options={options}
        />
      ))}
    </div>
  );
}

export function ReadingOptions({ sheet, onChange, columns, isOpen }: Props & { columns: Column[]; isOpen: boolean }) {
  const bind = (key: keyof Sheet['reading']) => ({
    value: sheet.reading[key] ?? '',
    onChange: (value: string) => onChange({ reading: { ...sheet.reading, [key]: value || undefined } }),
  });
  const [unsaid, isWorkbook]: [[string, string], boolean] = [
    ['', t('As the file shows')],
    /\.(xlsx|ods)$/i.test(sheet.name),
  ];
  const encodings: [string, string][] = [
    ['', t('Unicode')],
    ['windows-1252', t('Western European')],
    ['windows-1250', t('Central European')],
    ['windows-1251', t('Cyrillic')],
    ['shift_jis', t('Japanese')],
    ['gbk', t('Chinese')],
    ['euc-kr', t('Korean')],
  ];
  return (
    <details ref={(details) => void (isOpen && details?.setAttribute('open', ''))}>
      <summary>{t('How to read the file')}</summary>
      <div class="stack">
        <div class="fields">
          <Choice
            label={t('03/04/2031 is')}
            {...bind('dateOrder')}
            options={[unsaid, ['dmy', t('3 April')], ['mdy', t('March 4')]]}
          />
          <Choice
            label={t('Decimals come after')}
            {...bind('decimalMark')}
            options={[unsaid, ['.', t('A point: 1,250.50')], [',', t('A comma: 1.250,50')]]}
          />
          {isWorkbook && <Field label={t('Sheet')} {...bind('sheet')} placeholder={t('The one that fits')} />}
          {!isWorkbook && 'base64' in sheet.contents && (
            <Choice label={t('Letters')} {...bind('encoding')} options={encodings} />
          )}
        </div>
        <fieldset>
          <legend>{t('Type exactly as written, not as dates or numbers')}</legend>
          <div class="row">
            {meanings(sheet, columns).map(
              (param, at) =>
                param && (
                  <Tick
                    label={columns[at].header || `${at + 1}`}
                    value={sheet.asWritten.includes(at)}
                    onChange={(is) => onChange({ asWritten: toggled(sheet.asWritten, at, is) })}
                  />
                ),
            )}
          </div>
        </fieldset>
      </div>
    </details>
  );
}
