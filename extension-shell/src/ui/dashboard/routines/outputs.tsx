// What a run read: texts, and tables to download.

import { call } from '../../kit/call';
import { Button } from '../../kit/controls';
import { download, fromBase64 } from '../../kit/files';
import { t } from '../../kit/i18n';
import { labelOf } from '../../kit/routine';
import { Table } from '../../kit/table';

const PREVIEW_ROWS = 5;

const asText = (value: unknown): string =>
  typeof value === 'object'
    ? Object.values(value ?? {})
        .map(asText)
        .filter(Boolean)
        .join(', ')
    : `${value}`;

function Records({ name, records }: { name: string; records: Record<string, unknown>[] }) {
  const headers = [...new Set(records.slice(0, PREVIEW_ROWS).flatMap(Object.keys))];
  const keep = async (file: string) => {
    const { mimeType, base64 } = await call<{ mimeType: string; base64: string }>('person.table', {
      name: file,
      records,
    });
    download(file, fromBase64(base64), mimeType);
  };
  return (
    <div class="stack">
      <div class="row">
        <h3 class="grow">{t('$1 (rows: $2)', labelOf(name), records.length)}</h3>
        <Button look="small" onClick={() => keep(`${name}.xlsx`)}>
          {t('Download for Excel')}
        </Button>
        <Button look="small" onClick={() => keep(`${name}.csv`)}>
          {t('Download as CSV')}
        </Button>
      </div>
      <Table
        label={labelOf(name)}
        headers={headers}
        rows={records.slice(0, PREVIEW_ROWS).map((record) => headers.map((header) => asText(record[header] ?? '')))}
      />
    </div>
  );
}

export function Outputs({ outputs = {}, files = [] }: { outputs?: Record<string, unknown>; files?: string[] }) {
  const isTable = (value: unknown): value is Record<string, unknown>[] =>
    Array.isArray(value) && typeof value[0] === 'object';
  return (
    <>
      {Object.entries(outputs).map(([name, value]) =>
        isTable(value) ? (
          <Records key={name} name={name} records={value} />
        ) : (
          <p key={name} class="lines">
            <strong>{labelOf(name)}:</strong> {asText(value)}
          </p>
        ),
      )}
      {files.map((path) => (
        <p key={path}>{t('Saved $1', path)}</p>
      ))}
    </>
  );
}
