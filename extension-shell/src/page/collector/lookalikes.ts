// Dropdowns and tag pickers that have no role. Only their classes and styles tell what they are, so a caller must be ready to find no options.

import type { Tagging } from '../../generated/page-types';
import { contains, lineage } from './dom';
import { frameOf, hasOutline } from './widgets';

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

const isFreeText = (field: Element) => field instanceof HTMLInputElement && /^(text|email)$/.test(field.type);

/** The browser suggests nothing for a field without a name. */
export const maySuggest = (field: Element) =>
  isFreeText(field) && !field.matches('[list],[role=searchbox]') && field.matches(`:not([name]),${OFF}`);

function wraps(box: Element): boolean {
  const { display, flexWrap } = getComputedStyle(box);
  return display.endsWith('flex') && flexWrap === 'wrap';
}

/** A tag picker's field is bare, in an outline that has room for the tags. Only a class makes it certain. */
export function taggingOf(field: Element): Tagging {
  const frame = isFreeText(field) ? frameOf(field) : field;
  if (frame === field) return 'no';
  const holders = [...lineage(field)].slice(1, LEVELS + 2);
  const isNamedSo = holders.some((at) => TAGS.test(at.getAttribute('class') ?? ''));
  if (isNamedSo && !field.hasAttribute('name')) return 'sure';
  const hasRoom = (at: Element) => contains(frame, at) && (wraps(at) || (at !== frame && at.matches('ul')));
  return isNamedSo || (hasOutline(frame) && holders.some(hasRoom)) ? 'perhaps' : 'no';
}

export const seemsToDrop = (element: Element) =>
  getComputedStyle(element).cursor === 'pointer' && !element.closest('a[href],button') && isInDropdown(element);
