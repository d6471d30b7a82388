// Dropdowns that have no role. Only their classes and cursors tell what they are, so a caller must be ready to find no options.

import { lineage } from './dom';

const SUGGESTS = /auto-?(complete|suggest)|typeahead|\btt-input/i;
const DROPS = /(dropdown|combo-?box|select|selection|selectize)([-_]+(input|control|container|wrapper|label))?$/i;
const LEVELS = 3;

const isInDropdown = (element: Element) =>
  [...lineage(element)].slice(0, LEVELS).some((at) => [...at.classList].some((name) => DROPS.test(name)));

export function seemsToSuggest(field: Element): boolean {
  if (!field.matches('input:not([type=password])')) return false;
  if (field.matches('[readonly]') && getComputedStyle(field).cursor === 'pointer') return true;
  // Such a field keeps the browser's own suggestions away, even by calling itself a new password.
  if (!field.matches('[autocomplete=off],[autocomplete=new-password],[autocomplete=nope]')) return false;
  return SUGGESTS.test(`${field.className} ${field.getAttribute('data-provide')}`) || isInDropdown(field);
}

export const seemsToDrop = (element: Element) =>
  getComputedStyle(element).cursor === 'pointer' && !element.closest('a[href],button') && isInDropdown(element);
