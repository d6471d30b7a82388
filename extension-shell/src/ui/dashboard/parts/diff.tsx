// A monitor's diff, word by word.

import { type ChangeObject, diffWordsWithSpace } from 'diff';
import { t } from '../../kit/i18n';

/** Past this many edits, two texts have too little in common to be read as one. */
const MOST_EDITS = 400;

interface Hunk {
  removed: string[];
  added: string[];
  /** A line that has no sign, such as a count of what was cut. */
  note?: string;
}

/** Without the role that a line starts with, where that is only text. */
export const readable = (line: string): string =>
  line.replace(/^\s*(text|heading|row|link|listitem|cell|button): /, '');

const withoutAddresses = (text: string): string => text.replace(/ ⟨[^⟨⟩]*⟩/g, '');
const addressesIn = (text: string): string => text.match(/⟨[^⟨⟩]*⟩/g)?.join() ?? '';

function hunksOf(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  const lines = diff.replace(/^\+ picture: it looks different$/m, t('It looks different.')).split('\n');
  for (const line of lines.filter(Boolean)) {
    const [sign, last] = [/^[+-] /.exec(line)?.[0][0], hunks.at(-1)];
    const hunk = sign && last && !last.note && (sign === '+' || !last.added.length) ? last : { removed: [], added: [] };
    if (hunk !== last) hunks.push(sign ? hunk : { ...hunk, note: line });
    if (sign) hunk[sign === '+' ? 'added' : 'removed'].push(readable(line.slice(2)));
  }
  return hunks;
}

function Side({ words, isNew }: { words: ChangeObject<string>[]; isNew: boolean }) {
  const [own, Mark] = [words.filter((word) => !(isNew ? word.removed : word.added)), isNew ? 'ins' : 'del'] as const;
  if (!own.some(({ value }) => value)) return null;
  return (
    <div class={isNew ? 'side good' : 'side bad'}>
      <span class="sign">{isNew ? t('Now') : t('Was')}</span>
      <p>{own.map(({ value, added, removed }) => (added || removed ? <Mark>{value}</Mark> : value))}</p>
    </div>
  );
}

function Words({ removed, added }: Hunk) {
  const sides = [removed.join('\n'), added.join('\n')] as const;
  // The addresses of links and pictures are clutter, unless they are what changed.
  const [[had, has], bare] = [sides.map(addressesIn), sides.map(withoutAddresses)];
  const [before = '', after = ''] = bare[0] === bare[1] || (had && has && had !== has) ? sides : bare;
  const words = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false, count: 1 },
    { value: after, removed: false, added: true, count: 1 },
  ];
  return (
    <div>
      <Side words={words} isNew={false} />
      <Side words={words} isNew={true} />
    </div>
  );
}

export const Diff = ({ text }: { text: string }) => (
  <div class="diff">
    {hunksOf(text).map((hunk) =>
      hunk.note ? <p class="quiet">{withoutAddresses(readable(hunk.note))}</p> : <Words {...hunk} />,
    )}
  </div>
);
