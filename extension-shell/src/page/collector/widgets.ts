// The elements that make up a control besides its field, told by their roles, boxes and styles.

import { hasClearBorder, isInTinyBox, isTiny } from './appearance';
import {
  closest,
  contains,
  descendants,
  elementAt,
  flatChildren,
  hasOwnText,
  isElement,
  isRendered,
  lineage,
  matches,
} from './dom';
import { isProxy, surfaceOf } from './editors';
import { isControl, roleOf } from './roles';

const TALLEST_CONTROL = 200;
const WIDEST_BOX = 72;
const MOST_BOXES = 24;
const FIELDS = 'input:not([type=hidden]),textarea,select,[role=combobox],[contenteditable=true][role]';
const TEXT_INPUTS = 'input:not([type=hidden],[type=checkbox],[type=radio],[type=submit],[type=button],[type=file])';
export const OPENS_LIST = '[role=combobox],button[aria-haspopup=listbox]';
/** Pages hide such a field, and draw a widget for it. It is no trap for robots. */
export const BEHIND_WIDGET = 'input:is([role=combobox],[aria-haspopup=listbox],[autocomplete=one-time-code])';

const isPage = (element: Element) => element === document.body || element === document.documentElement;
export const isShown = (element: Element) =>
  isRendered(element) && (!isTiny(element) || getComputedStyle(element).display === 'contents');
const floats = (element: Element) => /absolute|fixed/.test(getComputedStyle(element).position);

/** Three fields side by side, whose limits are those of a day, a month and a year. */
function datePartsOf(holder: Element): Element[] {
  const parts = flatChildren(holder)
    .filter(isElement)
    .filter((child) => matches(child, 'input[type=number][max]'));
  const [month = 0, day = 0, year = 0] = parts.map((part) => Number(part.getAttribute('max'))).sort((a, b) => a - b);
  return parts.length === 3 && month === 12 && day >= 28 && day <= 31 && year > 1000 ? parts : [];
}

/** The radio buttons or the spin buttons of a group that holds only those. */
export function membersOf(group: Element): Element[] {
  if (!/^(radiogroup|group)$/.test(roleOf(group))) return datePartsOf(group);
  const members = [];
  for (const at of descendants(group)) {
    const role = roleOf(at);
    if (role === 'radio' || role === 'spinbutton') members.push(at);
    else if (isControl(role) && !/button|link/.test(role) && at.ariaHidden !== 'true' && isRendered(at)) return [];
  }
  return members.length > 1 && new Set(members.map((at) => roleOf(at))).size === 1 ? members : [];
}

/** From this one on, the boxes of a row such as that for a one-time code. */
export function boxesFrom(field: Element): Element[] {
  const own = field.getBoundingClientRect();
  const isSingle = (box: Element) => (box as HTMLInputElement).maxLength === 1;
  if (!isSingle(field) && own.width > WIDEST_BOX) return [];
  const isAlike = (other: Element) => {
    const { width, top } = other.getBoundingClientRect();
    return isSingle(field)
      ? isSingle(other) && width > 0
      : Math.abs(width - own.width) < 2 && Math.abs(top - own.top) < 2;
  };
  let row: Element[] = [];
  for (const holder of [...lineage(field)].slice(1, 5)) {
    const inputs = [...holder.querySelectorAll(TEXT_INPUTS)];
    if (inputs.length > 2 * MOST_BOXES) break;
    const at = inputs.indexOf(field);
    const end = inputs.findIndex((other, place) => place > at && !isAlike(other));
    if (at >= 0 && inputs.filter(isAlike).length > 2) row = inputs.slice(at, end < 0 ? undefined : end);
  }
  return row.slice(0, MOST_BOXES);
}

export function fieldsAfter(field: Element): Element[] {
  const inputs = [...(field.getRootNode() as ParentNode).querySelectorAll(TEXT_INPUTS)];
  const at = inputs.indexOf(field);
  return at < 0 ? [] : inputs.slice(at + 1, at + MOST_BOXES).filter(isRendered);
}

/** The widget that a page shows beside or around a select that it has hidden. */
export function faceOf(select: Element): Element | undefined {
  if (!(select instanceof HTMLSelectElement)) return undefined;
  const around = [...lineage(select)].slice(1, 3).find((at) => at.matches('[role=combobox],[aria-haspopup]'));
  if (!around && isInTinyBox(select)) {
    const [face, other] = select.parentElement?.parentElement?.querySelectorAll(':scope > [role=combobox]') ?? [];
    if (face && !other) return face;
  }
  // One that is only transparent may be there for the browser's validation, and then takes no focus.
  if (isShown(select)) return select.tabIndex < 0 ? around : undefined;
  const chosen = select.selectedOptions[0]?.label.trim();
  const isFace = (near: Element | null): near is HTMLElement => {
    if (!(near instanceof HTMLElement) || near.matches('label,input,select,textarea') || !isShown(near)) return false;
    if (near.offsetHeight > TALLEST_CONTROL || near.querySelector('label,select,input[name]')) return false;
    const opens = '[role=combobox],[aria-haspopup],input';
    return near.matches(opens) || !!near.querySelector(opens) || (!!chosen && near.innerText.trim() === chosen);
  };
  return around ?? [select.nextElementSibling].find(isFace);
}

export function hasOutline(element: Element): boolean {
  const style = getComputedStyle(element);
  return (Number.parseFloat(style.borderBottomWidth) > 0 && !hasClearBorder(style)) || style.boxShadow !== 'none';
}

/** What a person takes for the control. For a text field, that is the nearest outline around it that holds no other. */
export function frameOf(field: Element): Element {
  if (!field.matches('input,textarea') && !(field as HTMLElement).isContentEditable) return field;
  const holders = [];
  for (const at of [...lineage(field)].slice(0, 6)) {
    // A completion may be drawn in a second field, behind the first.
    const isOther = (other: Element) =>
      !contains(field, other) &&
      !contains(other, field) &&
      isShown(other) &&
      !other.matches('[aria-hidden=true][readonly]');
    if (at !== field && (isPage(at) || at.clientHeight > TALLEST_CONTROL)) break;
    if (at !== field && [...at.querySelectorAll(`${FIELDS},label`)].some(isOther)) break;
    if (hasOutline(at) && !isTiny(at) && !(at.parentElement && isTiny(at.parentElement) && at === field)) return at;
    holders.push(at);
  }
  return holders.slice(0, 3).at(-1) ?? field;
}

/** The element that a person sees and presses in place of a field that is hidden. */
export function surfaceFor(field: Element): Element | undefined {
  if (isProxy(field)) return surfaceOf(field);
  // A slider's own input may be clipped away inside its thumb.
  if (field.matches('[type=range]') && field.parentElement && isTiny(field.parentElement))
    return [...lineage(field)].slice(2, 4).find(isShown);
  if (!field.matches(BEHIND_WIDGET) || !isRendered(field)) return faceOf(field);
  const { width, height, right } = field.getBoundingClientRect();
  const isClipped = !!field.parentElement && isTiny(field.parentElement) && floats(field.parentElement);
  const isInClearBox = field.parentElement?.checkVisibility({ opacityProperty: true }) === false;
  if (!(isClipped || isInClearBox || width < 2 || height < 2 || right + scrollX < 0)) return undefined;
  const frame = frameOf(field);
  return isTiny(frame) ? ([...lineage(frame)].slice(1, 3).find((at) => isShown(at) && !isPage(at)) ?? frame) : frame;
}

/** The role may be on a wrapper, whose field then only shows its value or narrows its options. */
export const comboboxAround = (field: Element) =>
  field.role === 'combobox' ? undefined : [...lineage(field)].slice(1, 7).find((at) => matches(at, OPENS_LIST));

/** Any options that it shows now are those that were chosen. */
export const isClosed = (control: Element) => control.matches('[role=combobox][aria-expanded=false]:not(input)');

/** The texts that a control shows, without its label and its list. */
export function shownIn(control: Element): string[] {
  const texts: string[] = [];
  const frame = frameOf(control);
  const bounds = frame.getBoundingClientRect();
  const isApart = (element: Element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return floats(element) && (isTiny(element) || top >= bounds.bottom - 4 || bottom <= bounds.top + 4);
  };
  const isInLine = (list: Element) => {
    const box = [...lineage(list)].find((at) => getComputedStyle(at).display !== 'contents') ?? list;
    const [own, other] = [control.getBoundingClientRect(), box.getBoundingClientRect()];
    return control instanceof HTMLInputElement && Math.abs(own.bottom - other.bottom) < own.height / 2 && !floats(box);
  };
  // A list that holds the control's own field, or ends on its line, is that of its tags.
  const isTag = (element: Element) => {
    const list = closest(element, '[role=listbox],[role=menu]');
    return !!list && list !== control && (contains(list, control) || isInLine(list));
  };
  const walk = (element: Element) => {
    if (element.matches('label,legend,select,textarea,style')) return;
    if (element.matches('[role=listbox],[role=option],[role=menu]') && !isClosed(control) && !isTag(element)) return;
    const children = flatChildren(element);
    const own = children.flatMap((child) => (child.nodeType === Node.TEXT_NODE ? child.nodeValue : []));
    const text = own
      .join('')
      .replace(/[\s\u200b]+/g, ' ')
      .trim();
    // An editable element's own text is its value.
    if (text && !(element === control && (control as HTMLElement).isContentEditable)) texts.push(text);
    for (const child of children.filter(isElement)) {
      const { display, visibility } = getComputedStyle(child);
      if (display !== 'none' && visibility === 'visible' && !isApart(child)) walk(child);
    }
  };
  walk(frame);
  return texts.slice(0, 200);
}

/** The outermost floating box that holds `element` and not `control`. */
export const layerAround = (element: Element, control: Element) =>
  [...lineage(element)].filter((at) => !contains(at, control)).findLast(floats);

/** What floats just below or above a control, as its list or calendar does. */
export function layerBeside(control: Element): Element | undefined {
  const frame = frameOf(control);
  const { left, width, top, bottom } = frame.getBoundingClientRect();
  const xs = [left + Math.min(width / 2, 24), left + width / 2, left + width - Math.min(width / 2, 24)];
  for (const y of [bottom + 16, bottom + 32, top - 16, top - 32]) {
    for (const x of xs) {
      const hit = elementAt(x, y);
      const layer = hit && layerAround(hit, control);
      if (layer && [...descendants(layer), ...(layer === hit ? [] : [layer])].some(hasOwnText)) return layer;
    }
  }
  return undefined;
}
