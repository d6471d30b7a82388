// The core words its messages for agents too. A person gets them without what only an agent can use.

import { t } from './i18n';

/** Argument and command names, flags, selectors and calls. */
const FOR_PROGRAMS = /`[^`]+`|\b[a-z]+(?:_[a-z]+)+\b|\b[a-z]+[A-Z][a-z]+\w*\b|(?:^|\s)--[a-z]/;
const QUOTED = /"[^"]*"|“[^”]*”|\bhttps?:\S+/g;

export function plainly(message: string): string {
  const bare = message
    .replace(/^\[problem:\w+\]\s*/, '')
    .replace(/ ?\[ref=\w+\]| ?\((?:ref )?(?:f\d+)?e\d+\)/g, '')
    .replace(/ \((?:[#.[/]|[a-z]+[#.[:])[^"]*?\)(?= relies)/g, '')
    .replace(/^`(\w+)` /, (_, name: string) => `${t('The $1', name.replace(/[A-Z]/g, ' $&').toLowerCase())} `);
  const [first = '', ...rest] = bare.split(/(?<=[.!?])\s+(?=[A-Z`])/);
  // The first sentence names the cause, so it stays whatever it holds.
  const kept = rest.filter((sentence) => !FOR_PROGRAMS.test(sentence.replace(QUOTED, '')));
  return [first, ...kept].join(' ').replaceAll('`', '');
}
