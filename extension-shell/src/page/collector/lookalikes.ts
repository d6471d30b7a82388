// Dropdowns that have no role. Only their classes tell what they are, so a caller must be ready to find no options.

import { lineage } from './dom';

const SUGGESTS = /auto-?(complete|suggest)|typeahead|\btt-input/i;
const DROPS = /(dropdown|combo-?box|select|selection|selectize)([-_]+(input|control|container|wrapper|label))?$/i;
const LEVELS = 3;

const isInDropdown = (element: Element) =>
  [...lineage(element)].slice(0, LEVELS).some((at) => [...at.classList].some((name) => DROPS.test(name)));

/** Such a field keeps the browser's own suggestions away, even by calling itself a new password. */
export const seemsToSuggest = (field: Element) =>
  field.matches('input:not([type=password]):is([autocomplete=off],[autocomplete=new-password],[autocomplete=nope])') &&
  (SUGGESTS.test(`${field.className} ${field.getAttribute('data-provide')}`) || isInDropdown(field));

export const seemsToDrop = (element: Element) =>
  getComputedStyle(element).cursor === 'pointer' && !element.closest('a[href],button') && isInDropdown(element);
