// The facts about one element, without its children.

import { Flag } from '../../generated/page-flags';
import type { Extras } from '../../generated/page-types';
import {
  type Box,
  backdropOf,
  Concealment,
  concealmentOf,
  isFadedOut,
  isIllegible,
  isIndentedAway,
  isInTinyBox,
  isParked,
  isStruck,
  isTiny,
  type Surroundings,
} from './appearance';
import { isSpacedCode } from './code';
import { iconHint, mayBeIcon } from './icons';
import { declaredBy } from './internals';
import { authoredName, briefName, hintName, labelsOf } from './names';
import { frameIds } from './registry';
import { hasLabel, isAddressable, isControl, isEditingHost, roleOf } from './roles';
import { shownValue, statesOf } from './states';
import { validationOf } from './unlisted';

export interface Facts {
  role: string;
  name: string;
  flags: number;
  extras?: Extras;
  addressable: boolean;
  /** Its children are not read. */
  leaf: boolean;
  /** It may change without a mutation. */
  volatile: boolean;
  inner: Surroundings;
  style: CSSStyleDeclaration;
  visible: boolean;
}

/** Elements with a mouse listener, which the core finds by the debugger. */
export const listeners = new WeakSet<Element>();

const LEAVES = new Set('input textarea img iframe frame video audio progress meter br hr'.split(' '));
const TELLING_TYPES = /^(password|file|color|date|time|datetime-local|month|week)$/;

/** Checkboxes, radio buttons and file inputs are often hidden behind a styled label or box. */
const isStyledAway = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);

function isOutOfReach(input: Element): boolean {
  if (!input.checkVisibility({ visibilityProperty: true }) || isTiny(input)) return true;
  if (isInTinyBox(input)) return true;
  return input.getBoundingClientRect().right + scrollX <= 0 || getComputedStyle(input).clip !== 'auto';
}

/** A wrapper that keeps a control's field for the keyboard alone. */
const hidesItsField = (element: Element) =>
  element.childNodes.length === 1 &&
  !!element.firstElementChild?.matches('input[role=combobox],input[type=range]') &&
  getComputedStyle(element).overflow === 'hidden' &&
  isTiny(element);

/** The label that a person uses in place of a hidden input. */
export function standInFor(input: Element): HTMLLabelElement | undefined {
  if (!isStyledAway(input) || !isOutOfReach(input)) return undefined;
  return labelsOf(input).find((label) => label.checkVisibility({ visibilityProperty: true }));
}

/** The hidden input whose role and name a label has, or else the element itself. */
export function represented(element: Element): Element {
  const control = element instanceof HTMLLabelElement && element.control;
  return control && standInFor(control) === element ? control : element;
}

/** Undefined if neither the element nor anything in it is rendered. `isSeen` spares two questions to the browser. */
export function describe(element: Element, tag: string, outer: Surroundings, isSeen: boolean): Facts | undefined {
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === 'none') return undefined;
  const isRendered = isSeen || display === 'contents' || element.checkVisibility();
  if (!isRendered && tag !== 'option' && tag !== 'optgroup') return undefined;
  const overlay = tag === 'select' || (tag === 'input' && (isStyledAway(element) || element.matches('[type=range]')));
  if ((!overlay && isFadedOut(element, style) && !hidesItsField(element)) || (overlay && standInFor(element)))
    return undefined;

  const inline = display === 'inline' || display === 'contents';
  const isPage = tag === 'html' || tag === 'body';
  const box: Box = { position: style.position, clips: !inline && !isPage && style.overflow !== 'visible', inline };
  const concealment = overlay ? outer.concealment : concealmentOf(element, style, box, outer.concealment);
  const pointer = style.cursor === 'pointer';
  const visible = isSeen || style.visibility === 'visible';
  const facts: Facts = {
    role: '',
    name: '',
    flags: inline ? 0 : display.startsWith('inline') ? Flag.spaced : Flag.block,
    addressable: false,
    leaf: LEAVES.has(tag),
    volatile: box.clips || box.position === 'fixed' || concealment !== outer.concealment,
    inner: {
      concealment,
      pointer,
      backdrop: backdropOf(style, box, display, outer.backdrop),
      naming: outer.naming,
      code: outer.code || tag === 'pre' || tag === 'code',
      cell: outer.cell || tag === 'td',
    },
    style,
    visible,
  };
  if (tag === 'br') facts.flags |= Flag.block;
  else if (tag === 'label') facts.flags |= Flag.caption;
  else if (tag === 'header') facts.flags |= Flag.header;
  if (concealment !== Concealment.None) facts.flags |= Flag.concealed;
  if (!visible) return facts;

  const control = element instanceof HTMLLabelElement ? element.control : null;
  const subject = control ? represented(element) : element;
  facts.role = roleOf(subject, subject === element ? tag : 'input');
  if (control) {
    facts.volatile = true;
    if (subject === element && namesItsControl(control)) facts.flags |= Flag.label;
  }
  if (!isPage && !control && !isControl(facts.role))
    facts.flags |= affordances(element, box, pointer && !outer.pointer);
  facts.addressable = isAddressable(facts.role) || (facts.flags & AFFORDANCES) !== 0;
  if (facts.role || facts.addressable || (outer.naming && element.hasAttribute('aria-label')))
    addMeaning(facts, subject);
  else if (hasLabel(element)) addLabel(facts, element);
  if (element.getAttribute('aria-hidden') === 'true') facts.flags |= Flag.unspoken;
  return facts;
}

const AFFORDANCES = Flag.clickable | Flag.listens | Flag.draggable | Flag.scrollable;

const namesItsControl = (control: Element) =>
  control.checkVisibility({ visibilityProperty: true, opacityProperty: !isStyledAway(control) }) &&
  !(control instanceof HTMLSelectElement && isInTinyBox(control)) &&
  !isParked(control) &&
  !control.matches('[aria-label],[aria-labelledby]');

function affordances(element: Element, box: Box, startsPointer: boolean): number {
  let flags = startsPointer ? Flag.clickable : 0;
  if (listeners.has(element)) flags |= Flag.listens;
  if (element.hasAttributes()) {
    if (element.hasAttribute('onclick')) flags |= Flag.clickable;
    if (element.getAttribute('tabindex') === '0') flags |= Flag.listens;
    if (element.getAttribute('draggable') === 'true') flags |= Flag.draggable;
  }
  if (box.clips && /auto|scroll/.test(getComputedStyle(element).overflow)) {
    const overflows = element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
    if (overflows) flags |= Flag.scrollable;
  }
  return flags;
}

function addLabel(facts: Facts, element: Element): void {
  const authored = authoredName(element, element.localName);
  if (!authored) facts.flags |= Flag.weakName;
  facts.extras = { label: authored || hintName(element) };
}

function isAllStruck(label: Element): boolean {
  const holdsText = (part: Element) => [...part.childNodes].some((node) => node instanceof Text && node.data.trim());
  const holders = [label, ...label.querySelectorAll('*')].filter(holdsText);
  return holders.length > 0 && holders.every((holder) => isStruck(getComputedStyle(holder)));
}

function addMeaning(facts: Facts, element: Element): void {
  const { role } = facts;
  const tag = element.localName;
  if (isControl(role) || role === 'heading') facts.inner.naming = true;
  if (!facts.addressable && !element.hasAttributes() && /^(li|td|tr|ul)$/.test(tag)) return;
  facts.name = authoredName(element, tag);
  const brief = briefName(element, tag);
  if (!facts.name) {
    facts.name = hintName(element);
    facts.flags |= Flag.weakName;
  }
  facts.flags |= statesOf(element);
  if (role === 'checkbox' && facts.leaf && labelsOf(element).some(isAllStruck)) facts.flags |= Flag.struck;
  const extras: Extras = { value: shownValue(element), frame: frameIds.get(element) };
  const isPressed = facts.flags & AFFORDANCES || /^(button|link|tab|menuitem)$/.test(role);
  if (!facts.name && isPressed && mayBeIcon(element)) extras.hint = iconHint(element);
  extras.brief = brief;
  if ('validity' in element) extras.error = validationOf(element, !!(facts.flags & Flag.invalid));
  if (role === 'heading') extras.level = Number(element.getAttribute('aria-level') ?? tag[1]) >>> 0 || 2;
  if (role === 'link' && !element.textContent?.trim()) extras.url = element.getAttribute('href')?.slice(0, 100);
  if (element instanceof HTMLInputElement && TELLING_TYPES.test(element.type)) extras.type = element.type;
  if (element instanceof HTMLSelectElement && role !== 'listbox') {
    extras.options = [...element.options].filter((option) => !option.hidden).map((option) => option.label);
    facts.leaf = true;
  }
  if (isEditingHost(element)) facts.flags |= Flag.editor;
  if (tag === 'option' || role === 'img' || facts.flags & Flag.editor) facts.leaf = true;
  // A change to its caption is no mutation of the table itself.
  if (element instanceof HTMLTableElement && element.caption) facts.volatile = true;
  // A field has its value, and like a labelled button it has its name from elsewhere.
  const isField = 'form' in element && (tag !== 'button' || labelsOf(element).length > 0);
  if (extras.value !== undefined || isField || element.hasAttribute('aria-labelledby') || declaredBy(element))
    facts.volatile = true;
  if (Object.values(extras).some((value) => value !== undefined)) facts.extras = extras;
}

/** Flags for an element's own text, or undefined if it cannot be read at all. */
export function textFlags({ style, visible, inner }: Facts, text: string): number | undefined {
  const code = isSpacedCode(style, text, inner.code) ? Flag.code : 0;
  if (!text.trim()) return code;
  if (!visible || isIllegible(style, inner.backdrop)) return undefined;
  const preformatted = text.includes('\n') && style.whiteSpaceCollapse !== 'collapse' ? Flag.preformatted : 0;
  return code | preformatted | (isStruck(style) ? Flag.struck : 0) | (isIndentedAway(style) ? Flag.textConcealed : 0);
}
