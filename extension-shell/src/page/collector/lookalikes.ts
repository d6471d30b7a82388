// Dropdowns and tag pickers that have no role. Only their classes and styles tell what they are, so a caller must be ready to find no options.

import type { Tagging } from '../../generated/page-types';
import { contains, lineage } from './dom';
import { comboboxAround, frameOf, hasOutline } from './widgets';

const SUGGESTS = /auto-?(complete|suggest)|typeahead|\btt-input/i;
const DROPS = /(dropdown|combo-?box|select|selection|selectize)([-_]+(input|control|container|wrapper|label))?$/i;
const TAGS =
  /tags?[-_]?(input|multi|field|picker|editor|box)|input[-_]?(tag|chip)|chips?[-_](input|grid)|\bchips\b|token(field|izer)/i;
const OFF = '[autocomplete=off],[autocomplete=new-password],[autocomplete=nope]';
const LEVELS = 3;

const isInDropdown = (element: Element) =>
  [...lineage(element)].slice(0, LEVELS).some((at) => [...at.classList].some((name) => DROPS.test(name)));

export function seemsToSuggest(field: Element): boolean {
  if (!field.matches('input:not([type=password])')) return false;
  if (field.matches('[readonly]') && getComputedStyle(field).cursor === 'pointer') return true;
  // Such a field keeps the browser's own suggestions away, even by calling itself a new password.
  if (!field.matches(OFF)) return false;
  return SUGGESTS.test(`${field.className} ${field.getAttribute('data-provide')}`) || isInDropdown(field);
}

const isFreeText = (field: Element) =>
  field instanceof HTMLInputElement && /^(text|email)$/.test(field.type) && !field.matches('[list],[role=searchbox]');

/** The browser suggests nothing for a field without a name. */
export const maySuggest = (field: Element) => isFreeText(field) && field.matches(`:not([name]),${OFF}`);

function wraps(box: Element): boolean {
  const { display, flexWrap, float } = getComputedStyle(box);
  if (box.matches('li')) return float !== 'none' || display.startsWith('inline');
  return display.endsWith('flex') && flexWrap === 'wrap';
}

/** A tag picker's field is bare, in a box that has room for the tags. */
export function taggingOf(field: Element): Tagging {
  const frame = isFreeText(field) ? frameOf(field) : field;
  if (frame === field) return 'no';
  const holders = [...lineage(field)].slice(1, LEVELS + 2);
  const isSent = field.hasAttribute('name');
  const hasClass = (words: RegExp) => holders.some((at) => words.test(at.getAttribute('class') ?? ''));
  if (hasClass(TAGS)) return isSent ? 'perhaps' : 'sure';
  const hasRoom = (at: Element) => contains(frame, at) && wraps(at) && !(at === frame && at.matches('li'));
  // A combobox for one value may share its styles with that for several.
  const isCombobox = field.role === 'combobox' || !!comboboxAround(field);
  const mayHoldOne = isCombobox && !hasClass(/multi(?!-?line)/i);
  if (hasOutline(frame) && holders.some(hasRoom)) return isSent || mayHoldOne ? 'perhaps' : 'sure';
  // The outline may be drawn by a sibling.
  const row = field.parentElement;
  return row && wraps(row) && (isCombobox || row.querySelector(':scope > fieldset')) ? 'perhaps' : 'no';
}

export const seemsToDrop = (element: Element) =>
  getComputedStyle(element).cursor === 'pointer' && !element.closest('a[href],button') && isInDropdown(element);
