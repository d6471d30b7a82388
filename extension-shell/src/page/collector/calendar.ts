// The days, heading and arrows of the calendar that a field has opened.

import type { Calendar, Periods } from '../../generated/page-types';
import { byIds, contains, descendants, elementAt, lineage } from './dom';
import { contentText } from './names';
import { elementOf, idOf } from './registry';
import { isSecret } from './secrets';
import { isShown, layerBeside } from './widgets';

const DAYS_OF_A_MONTH = 28;
const HOLDER_LEVELS = 4;
const LONGEST_TITLE = 30;
const PREVIOUS = /prev|‹|^\s*<\s*$/i;
const NEXT = /next|›|^\s*>\s*$/i;
const CONFIRMING =
  'ok okay apply done confirm select choose set übernehmen anwenden bestätigen auswählen fertig valider appliquer ' +
  'confirmer aceptar aplicar confirmar conferma applica toepassen zastosuj ок применить готово 确定 確定 确认 確認 決定 확인';
const LEAPS = /year|decade|century|super|double|«|»/i;

const ownText = (element: Element) =>
  [...element.childNodes].flatMap((child) => (child.nodeType === Node.TEXT_NODE ? child.nodeValue : [])).join('');

const attributes = (element: Element, ...names: string[]) => names.flatMap((name) => element.getAttribute(name) ?? []);

const isDay = (part: Element) => /^\s*(0?[1-9]|[12]\d|3[01])\s*$/.test(ownText(part));

const wrappersOf = (day: Element) => [...lineage(day)].slice(0, 3).filter((at) => at.textContent === day.textContent);

/** Another part of a button may lie over its text. */
function buttonOf(text: Element): Element {
  const button = text.closest('button');
  return button && button.textContent?.trim() === text.textContent?.trim() ? button : text;
}

function labelOf(day: Element): string {
  const labels = wrappersOf(day).flatMap((at) =>
    attributes(at, 'aria-label', 'title', 'datetime', 'data-date', 'data-day'),
  );
  return labels.find((label) => /\d{4}/.test(label)) ?? '';
}

function said(element: Element): string {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? '';
  return element instanceof HTMLInputElement && !isSecret(element) ? element.value : ownText(element);
}

/** An arrow is seldom more than an icon, so any word that the page has for it counts. */
function arrowIn(parts: Element[], words: RegExp, mayLeap = false): number | null {
  const names = (part: Element) =>
    part.getAttributeNames().filter((name) => /^(aria-label|title|class|name|data-.*)$/.test(name));
  const wordsOf = (part: Element) => [...attributes(part, ...names(part)), ownText(part)].join(' ');
  const arrow = parts.find((part) => words.test(wordsOf(part)) && (mayLeap || !LEAPS.test(wordsOf(part))));
  return arrow ? idOf(arrow) : null;
}

/** Failing words: of the wordless buttons above the days, the middle two. Any outer ones leap by years. */
function arrowsByPlace(parts: Element[], top: number): (number | null)[] {
  const isButton = (part: Element) =>
    part.matches('button,a,[role=button]') && part.getBoundingClientRect().bottom <= top;
  const arrows = parts.filter((part) => isButton(part) && !/[\p{L}\d]/u.test(part.textContent ?? '')).map(idOf);
  return arrows.length % 2 ? [] : arrows.slice(arrows.length / 2 - 1, arrows.length / 2 + 1);
}

function isChosen(day: Element): boolean {
  const marks = (at: Element) =>
    at.matches(
      '[aria-selected=true],[aria-pressed=true],[aria-checked=true],[data-selected]:not([data-selected=false])',
    ) || [...at.classList].some((name) => /(^|[-_])(selected|active|range-start|range-end)\b/i.test(name));
  return wrappersOf(day).some(marks);
}

function isOnTop(day: Element): boolean {
  const { x, y, width, height } = day.getBoundingClientRect();
  const hit = elementAt(x + width / 2, y + height / 2);
  return !!hit && wrappersOf(day).some((wrapper) => contains(wrapper, hit));
}

function read(layer: Element, isInPage = false): Calendar | null {
  const parts = [...descendants(layer)].filter(isShown);
  const days = parts.filter(isDay);
  if (days.length < DAYS_OF_A_MONTH) return null;
  // The days of the months before and after are often called so too.
  const rest = parts.filter((part) => !days.some((day) => contains(part, day)));
  const [left = null, right = null] = arrowsByPlace(rest, days[0]?.getBoundingClientRect().top ?? 0);
  return {
    heading: rest.map(said).join(' '),
    days: days.map((day) => ({
      id: idOf(buttonOf(day)),
      number: Number(ownText(day)),
      label: labelOf(day),
      isSelected: isChosen(day),
      isInView: isOnTop(day),
    })),
    previous: arrowIn(rest, PREVIOUS) ?? left,
    next: arrowIn(rest, NEXT) ?? right,
    ownBox: isInPage ? idOf(layer) : null,
  };
}

/** Its arrows may be beside the grid of days. */
function inPage(element: Element): Calendar | null {
  const own = read(element, true);
  if (!own) return null;
  const holders = [...lineage(element)].slice(0, HOLDER_LEVELS).filter((at) => !at.matches('body,html'));
  const isWhole = (calendar: Calendar | null) => calendar?.next && calendar.days.length <= 2 * own.days.length + 7;
  return holders.map((holder) => read(holder, true)).find(isWhole) ?? own;
}

const opens = (control: Element) => control.matches('input,button,[role=combobox],[aria-haspopup]');

const layersOf = (control: Element) =>
  [...byIds(control, 'aria-controls'), ...byIds(control, 'aria-owns'), layerBeside(control) ?? []].flat();

export function calendarOf(id: number): Calendar | null {
  const control = elementOf(id);
  if (!control) return null;
  if (!opens(control)) return inPage(control);
  return (
    layersOf(control)
      .map((layer) => read(layer))
      .find(Boolean) ?? null
  );
}

export function confirmOf(id: number): number | null {
  const control = elementOf(id);
  const layers = control ? layersOf(control) : [];
  const calendar = layers.find(
    (layer) => [...descendants(layer)].filter(isDay).filter(isShown).length >= DAYS_OF_A_MONTH,
  );
  const parts = (calendar ? [calendar] : layers).flatMap((layer) => [...descendants(layer)]);
  const confirms = (part: Element) =>
    CONFIRMING.split(' ').includes(contentText(part).replace(/\s/g, '').toLowerCase());
  const button = parts.find((part) => part.matches('button,[role=button]') && isShown(part) && confirms(part));
  return button ? idOf(button) : null;
}

export function periodsOf(id: number): Periods | null {
  const control = elementOf(id);
  const layers = control ? (opens(control) ? layersOf(control) : [control]) : [];
  const parts = layers.map((layer) => [...descendants(layer)].filter(isShown)).find((shown) => shown.length);
  if (!parts) return null;
  const wordsOf = (part: Element) => (part.matches('option') ? '' : said(part).trim());
  const texts = parts.filter((part) => wordsOf(part) && wordsOf(part).length <= LONGEST_TITLE);
  const isClickable = (part: Element) => !!part.closest('button,a') || getComputedStyle(part).cursor === 'pointer';
  const rest = parts.filter((part) => !/\d/.test(part.textContent ?? ''));
  const [left = null, right = null] = arrowsByPlace(rest, texts.at(-1)?.getBoundingClientRect().top ?? 0);
  return {
    texts: texts.map((part) => ({
      id: idOf(buttonOf(part)),
      words: wordsOf(part),
      kind: part.matches('select')
        ? 'select'
        : part.matches('input:read-write')
          ? 'field'
          : isClickable(part)
            ? 'button'
            : 'text',
    })),
    previous: arrowIn(rest, PREVIOUS, true) ?? left,
    next: arrowIn(rest, NEXT, true) ?? right,
  };
}
