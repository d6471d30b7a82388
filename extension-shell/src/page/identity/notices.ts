// The messages that a page shows, known by their markup and colour and so in any language.

import type { Notice } from '../../generated/page-types';
import { closest, contains } from '../collector/dom';
import { matchesOf } from '../collector/search';
import { isShown } from '../collector/widgets';
import { collapse } from './captions';

const MAX_TEXT = 400;
const MOST_NOTICES = 20;

const ANNOUNCED = '[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],output';
const GOOD = ['success', 'positive'];
const BAD = ['error', 'danger', 'invalid', 'fail', 'negative', 'critical'];
const PLAIN = ['alert', 'flash', 'message', 'msg', 'notice', 'notif', 'toast', 'snack', 'feedback', 'warning'];
const STEMS = [...GOOD, ...BAD, ...PLAIN];
const MARKED = [ANNOUNCED, ...STEMS.flatMap((stem) => [`[class*=${stem} i]`, `[id*=${stem} i]`])].join();
/** A colour or a word on one of these tells what it does or lists, and not how something went. */
const NO_MESSAGE = 'button,a[href],label,h1,nav,[role=button],[role=menu],[role=listbox],[role=log],[contenteditable]';

const namesOf = (element: Element) => `${element.getAttribute('class')} ${element.getAttribute('id')}`.toLowerCase();

function isRed(color: string): boolean {
  const [red = 0, green = 0, blue = 0, alpha = 1] = color.match(/[\d.]+/g)?.map(Number) ?? [];
  const lead = red - Math.max(green, blue);
  return color.startsWith('rgb') && alpha > 0.05 && red > 110 && lead >= 12 && Math.abs(green - blue) < lead / 2;
}

function toneOf(nest: Element[]): Notice['tone'] {
  const says = (stems: string[]) => nest.some((at) => stems.some((stem) => namesOf(at).includes(stem)));
  if (says(GOOD)) return 'good';
  const looksRed = (at: Element) => {
    const { color, backgroundColor, borderLeftColor, borderLeftWidth } = getComputedStyle(at);
    return [color, backgroundColor, borderLeftWidth === '0px' ? '' : borderLeftColor].some(isRed);
  };
  return says(BAD) || nest.some(looksRed) ? 'bad' : 'plain';
}

/** A title such as "Notice" says less than the line under it. */
function longestLine(element: Element): string {
  const buttons = [...element.querySelectorAll('button,[role=button]')].map((button) => collapse(button.textContent));
  const lines = ((element as HTMLElement).innerText ?? '').split('\n').map(collapse);
  const own = lines.map((line) => buttons.reduce((rest, button) => (button ? rest.replace(button, '') : rest), line));
  return collapse(own.sort((a, b) => b.length - a.length)[0]);
}

function isMessage(element: Element): boolean {
  const text = element.textContent?.trim() ?? '';
  if (!text || collapse(text).length > MAX_TEXT || !isShown(element) || closest(element, NO_MESSAGE)) return false;
  if (element.querySelector('input:not([type=hidden],[type=checkbox]),select,textarea,table')) return false;
  return element.matches(ANNOUNCED) || !closest(element, 'tr,[role=row]')?.parentElement?.children[1];
}

export function notices(): Notice[] {
  const all = (matchesOf(MARKED) ?? []).filter(isMessage).slice(-10 * MOST_NOTICES);
  const found = new Map<string, Notice>();
  for (const element of all) {
    const text = longestLine(element);
    const nest = all.filter((other) => contains(other, element) || contains(element, other));
    const isList = nest.some(
      (other) => other !== element && contains(element, other) && /\p{L}/u.test(longestLine(other)),
    );
    if (/\p{L}/u.test(text) && !isList) found.set(text, { text, tone: toneOf(nest) });
  }
  return [...found.values()].slice(-MOST_NOTICES);
}
