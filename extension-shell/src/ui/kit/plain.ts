// The core words its messages for agents too. A person gets them without what only an agent can use.

import { t } from './i18n';
import { labelOf } from './routine';
import { withLabels } from './steps';

/** Argument and command names, flags, selectors and calls. */
const FOR_PROGRAMS = /`[^`]+`|\b[a-z]+(?:_[a-z]+)+\b|\b[a-z]+[A-Z][a-z]+\w*\b|(?:^|\s)--[a-z]/;
const QUOTED = /"[^"]*"|“[^”]*”|\bhttps?:\S+/g;

function statusWords(status: number): string {
  if (status >= 500) return t('server error');
  if (status === 404 || status === 410) return t('not found');
  if (status === 401 || status === 403) return t('not allowed');
  if (status === 429) return t('too many requests');
  return status < 400 ? t('moved') : t('refused');
}

export function plainly(message: string): string {
  const bare = message
    .replace(/^\[problem:\w+\]\s*/, '')
    .replace(/\b[A-Z]{3,6} \S+ failed with HTTP \d+/g, t('the site refused it'))
    .replace(/\bHTTP (\d{3})\b/g, (_, status: string) => `“${statusWords(Number(status))}”`)
    .replace(/ ?\[ref=\w+\]| ?\((?:ref )?(?:f\d+)?e\d+\)/g, '')
    .replace(/ \((?:[#.[/]|[a-z]+[#.[:])[^"]*?\)(?= relies)/g, '')
    .replace(/`routine((?:\.(?:steps|else)\[\d+\])+)[^`]*`/g, (_, path: string) =>
      t('Step $1', (path.match(/\d+/g) ?? []).map((index) => Number(index) + 1).join('.')),
    )
    .replace(/\b([Ss]tep) (\d+) \(\w+\)/g, (_, word: string, index: string) => `${word} ${Number(index) + 1}`)
    .replace(/`(?:params|file|when)\.(\w+)`/g, (_, name: string) => `‹${labelOf(name)}›`)
    .replace(/^`(\w+)` /, (_, name: string) => `${t('The $1', name.replace(/[A-Z]/g, ' $&').toLowerCase())} `);
  const [first = '', ...rest] = bare.split(/(?<=[.!?])\s+(?=[A-Z`])/);
  // The first sentence names the cause, so it stays whatever it holds.
  const kept = rest.filter((sentence) => !FOR_PROGRAMS.test(sentence.replace(QUOTED, '')));
  return withLabels(
    [first.replace(/^(?!tabroost)[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()), ...kept]
      .join(' ')
      .replaceAll('`', ''),
  );
}
