// Rows of text that can be scrolled.

interface Props {
  label: string;
  headers: string[];
  rows: string[][];
  /** Each cell keeps to one line, for a narrow panel. */
  isSample?: boolean;
}

export function Table({ label, headers, rows, isSample }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it
    <section class={isSample ? 'scrolls sample' : 'scrolls'} aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headers.map((header) => (
              <th scope="col">{header}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell) => (
                <td {...(isSample && { class: 'line', title: cell })}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
