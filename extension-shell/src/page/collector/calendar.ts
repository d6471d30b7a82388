// The days, heading and arrows of the calendar that a field has opened.

import type { Calendar } from '../../generated/page-types';
import { byIds, contains, descendants, lineage } from './dom';
import { elementOf, idOf } from './registry';
import { isSecret } from './secrets';
import { isShown, layerBeside } from './widgets';

const DAYS_OF_A_MONTH = 28;
const LEAPS = /year|decade|century|super|double|«|»/i;

const ownText = (element: Element) =>
  [...element.childNodes].flatMap((child) => (child.nodeType === Node.TEXT_NODE ? child.nodeValue : [])).join('');

const attributes = (element: Element, ...names: string[]) => names.flatMap((name) => element.getAttribute(name) ?? []);

function labelOf(day: Element): string {
  const near = [...lineage(day)].slice(0, 3).filter((at) => at.textContent === day.textContent);
  const labels = near.flatMap((at) => attributes(at, 'aria-label', 'title', 'datetime', 'data-date', 'data-day'));
  return labels.find((label) => /\d{4}/.test(label)) ?? '';
}

function said(element: Element): string {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? '';
  return element instanceof HTMLInputElement && !isSecret(element) ? element.value : ownText(element);
}

/** An arrow is seldom more than an icon, so any word that the page has for it counts. */
function arrowIn(parts: Element[], words: RegExp): number | null {
  const wordsOf = (part: Element) => [...attributes(part, 'aria-label', 'title', 'class'), ownText(part)].join(' ');
  const arrow = parts.find((part) => words.test(wordsOf(part)) && !LEAPS.test(wordsOf(part)));
  return arrow ? idOf(arrow) : null;
}

function read(layer: Element): Calendar | null {
  const parts = [...descendants(layer)].filter(isShown);
  const days = parts.filter((part) => /^\s*(0?[1-9]|[12]\d|3[01])\s*$/.test(ownText(part)));
  if (days.length < DAYS_OF_A_MONTH) return null;
  // The days of the months before and after are often called so too.
  const rest = parts.filter((part) => !days.some((day) => contains(part, day)));
  return {
    heading: rest.map(said).join(' '),
    days: days.map((day) => ({ id: idOf(day), number: Number(ownText(day)), label: labelOf(day) })),
    previous: arrowIn(rest, /prev|‹|^\s*<\s*$/i),
    next: arrowIn(rest, /next|›|^\s*>\s*$/i),
  };
}

export function calendarOf(id: number): Calendar | null {
  const field = elementOf(id);
  if (!field) return null;
  const layers = [...byIds(field, 'aria-controls'), ...byIds(field, 'aria-owns'), layerBeside(field) ?? []].flat();
  return layers.map(read).find(Boolean) ?? null;
}
