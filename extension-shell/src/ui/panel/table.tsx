// The first rows of a list.

import { t } from '../kit/i18n';
import { Table } from '../kit/table';

export type Row = Record<string, string | null>;

/** Addresses are long and say little, so they come last. */
export function inOrder(columns: string[], rows: Row[]): string[] {
  const isAddress = (column: string) => rows.every((row) => /^(https?:|$)/.test(row[column] ?? ''));
  return [...columns.filter((column) => !isAddress(column)), ...columns.filter(isAddress)];
}

export function FirstRows({ columns, rows }: { columns: string[]; rows: Row[] }) {
  const headers = inOrder(columns, rows);
  const cells = rows.map((row) => headers.map((column) => row[column] ?? ''));
  return <Table label={t('The first rows')} headers={headers} rows={cells} isSample />;
}
