// The options of a select, a group of radio buttons or a dropdown, and the fields that appear when a control opens.

import { Flag } from '../../generated/page-flags';
import type { Choice, Found } from '../../generated/page-types';
import { isSpokenOnly } from './appearance';
import {
  byIds,
  closest,
  contains,
  descendants,
  flatParent,
  focusedElement,
  hasOwnText,
  isRendered,
  lineage,
  overlap,
} from './dom';
import { controlOf, isEditable, kindOf } from './fields';
import { taggingOf } from './lookalikes';
import { authoredName, contentText, forgetLabels } from './names';
import { elementOf, idOf } from './registry';
import { found } from './search';
import { isDisabled, statesOf } from './states';
import { comboboxAround, frameOf, isClosed, isShown, layerAround, layerBeside, membersOf } from './widgets';

/** Anything taller is a part of the page. */
const TALLEST_LIST = 500;
const FLUSH = 16;
const LINKS = 'a[href]:not([href^="#"],[href^="javascript:"])';
const OPTION_ROLES = '[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem]';

const optionsIn = (roots: Element[]) =>
  [...new Set(roots.flatMap((root) => [...descendants(root)]))].filter((at) => at.matches(OPTION_ROLES) && isShown(at));

/** For a list without roles: each block of text that invites a click. */
function rowsIn(layer: Element): Element[] {
  const isBlock = (element: Element) => !getComputedStyle(element).display.startsWith('inline');
  const rows = [...descendants(layer)].filter(hasOwnText).flatMap((at) => [...lineage(at)].find(isBlock) ?? []);
  const invites = (row: Element) =>
    /pointer|not-allowed/.test(getComputedStyle(row).cursor) || row.matches('li,[class*=suggestion i]');
  return [...new Set(rows)].filter((row) => isShown(row) && invites(row));
}

function shownOptions(element: Element, field: Element, anywhere: boolean): Element[] {
  const lists = [element, field, comboboxAround(field) ?? field].flatMap((at) => [
    at,
    ...byIds(at, 'aria-controls'),
    ...byIds(at, 'aria-owns'),
  ]);
  const inside = optionsIn([element]);
  const hasPopup = isClosed(element) || inside.some((option) => layerAround(option, element));
  const chosen = hasPopup ? inside.filter((option) => !layerAround(option, element)) : [];
  const named = optionsIn(lists).filter((option) => !chosen.includes(option));
  if (named.length) return named;
  const layer = layerBeside(element);
  // A list that draws only the options in view may keep its roles in a hidden twin.
  const isOwn = layer && (contains(element, layer) || lists.some((list) => contains(layer, list)));
  const beside = layer && (isOwn || anywhere) ? optionsIn([layer]) : [];
  if (beside.length) return beside;
  if (isOwn) return rowsIn(layer);
  return anywhere ? [...(layer ? rowsIn(layer) : []), ...optionsIn([document.documentElement])] : [];
}

/** `innerText` leaves out what comes through a slot. */
const textIn = (option: Element) =>
  option.shadowRoot || option.querySelector('slot') ? contentText(option) : ((option as HTMLElement).innerText ?? '');

/** Without what is there only for screen readers, such as "not selected". */
function seenText(option: Element, text: string): string {
  const unseen = [...descendants(option)].filter((part) => part !== option && hasOwnText(part) && isSpokenOnly(part));
  return unseen.reduce((rest, part) => rest.replace(part.textContent?.trim() ?? '', ''), text).trim();
}

function describeOption(option: Element): Choice {
  const native = option instanceof HTMLOptionElement;
  const value = ['data-value', 'value', ...(option.role === 'radio' ? ['aria-posinset'] : [])]
    .map((name) => option.getAttribute(name))
    .find((given) => given !== null);
  const text = native ? option.label : textIn(option);
  const label = (native ? '' : authoredName(option, option.localName)) || text;
  return {
    id: idOf(option),
    value: native ? option.value : (value ?? ''),
    label,
    title: (native ? '' : seenText(option, text)) || label,
    selected: !!(statesOf(option) & (Flag.selected | Flag.checked)),
    disabled: isDisabled(option),
    isCommand: option.role === 'menuitem',
    toggles: option.hasAttribute('aria-checked') || !!closest(option, '[aria-multiselectable=true]'),
  };
}

/** Those that the control has or shows now. `anywhere` is for one that names no list. */
export function optionsOf(id: number, anywhere: boolean): Choice[] | null {
  const element = elementOf(id);
  if (!element) return null;
  forgetLabels();
  const field = controlOf(element);
  if (field instanceof HTMLSelectElement) return [...field.options].map(describeOption);
  return (kindOf(field) === 'radios' ? membersOf(field) : shownOptions(element, field, anywhere)).map(describeOption);
}

/** A bar that is fixed to the window floats too, but is not flush with the field. */
function hangsFrom(layer: Element, field: Element): boolean {
  const [own, list] = [frameOf(field).getBoundingClientRect(), layer.getBoundingClientRect()];
  const isNear = (one: number, other: number) => Math.abs(one - other) < FLUSH;
  const isInLine = isNear(own.left, list.left) || isNear(own.right, list.right);
  return isInLine && (isNear(own.bottom, list.top) || isNear(own.top, list.bottom));
}

export function suggestionsOf(id: number): number[] {
  const field = elementOf(id);
  if (!field) return [];
  const lists = [...byIds(field, 'aria-controls'), ...byIds(field, 'aria-owns')];
  const isOffered = (option: Element) => {
    const layer = layerAround(option, field);
    return !!layer && (lists.some((list) => contains(list, option)) || hangsFrom(layer, field));
  };
  // A command gives the field no value, and nor does a link, unless the field makes tags.
  const makesTags = taggingOf(field) === 'sure';
  const leads = (option: Element) => !!(option.querySelector(LINKS) ?? closest(option, LINKS));
  const isValue = (option: Element) =>
    !option.matches('[role=menuitem],[role=treeitem]') && (makesTags || !leads(option));
  return shownOptions(field, controlOf(field), true).filter(isOffered).filter(isValue).map(idOf);
}

export function scrollOptions(id: number, toStart: boolean): boolean {
  const option = elementOf(id);
  const scrolls = (at: Element) =>
    at.scrollHeight > at.clientHeight + 1 && getComputedStyle(at).overflowY !== 'visible' && !at.matches('body,html');
  const list = option && [...lineage(flatParent(option))].slice(0, 6).find(scrolls);
  if (!list || (list.clientHeight > TALLEST_LIST && list.role !== 'listbox')) return false;
  const before = list.scrollTop;
  list.scrollTo({ top: toStart ? 0 : before + list.clientHeight * 0.9, behavior: 'instant' });
  return list.scrollTop !== before;
}

const takesText = (element: Element | null): element is Element =>
  !!element && isEditable(element) && !isDisabled(element) && isRendered(element);

export function filterOf(id: number): Found | null {
  const element = elementOf(id);
  if (!element) return null;
  const focused = focusedElement();
  const isNear = focused && (contains(element, focused) || layerAround(focused, element));
  const filter = [controlOf(element), isNear ? focused : null].find(takesText);
  return filter ? found(filter) : null;
}

export function placeOfCell(id: number): [number, number] | null {
  const [cell, row] = [elementOf(id), elementOf(id)?.parentElement];
  return cell && row ? [idOf(row), [...row.children].indexOf(cell)] : null;
}

export function cellOrSuccessor(id: number, [row, column]: [number, number]): number | null {
  const cell = elementOf(id) ?? elementOf(row)?.children[column];
  return cell ? idOf(cell) : null;
}

export function editorOver(id: number): Found | null {
  const [cell, field] = [elementOf(id), focusedElement()];
  const list = cell && [...descendants(cell)].find((part) => /select|dropdown/.test(kindOf(part)) && isShown(part));
  if (!cell || !takesText(field)) return list ? found(list) : null;
  return overlap(cell, field) ? found(field) : null;
}
