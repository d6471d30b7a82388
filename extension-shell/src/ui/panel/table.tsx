// The first rows of a list.

import { t } from '../kit/i18n';

export type Row = Record<string, string | null>;

/** Addresses are long and say little, so they come last. */
export function inOrder(columns: string[], rows: Row[]): string[] {
  const isAddress = (column: string) => rows.every((row) => /^(https?:|$)/.test(row[column] ?? ''));
  return [...columns.filter((column) => !isAddress(column)), ...columns.filter(isAddress)];
}

export function Table({ columns, rows }: { columns: string[]; rows: Row[] }) {
  const ordered = inOrder(columns, rows);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it
    <section class="scrolls sample" aria-label={t('The first rows')} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {ordered.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {ordered.map((column) => (
                <td key={column} class="line" title={row[column] ?? ''}>
                  {row[column]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
