// The name that an author gave an element. The core composes names from content itself.

import { byIds, flatChildren, isElement } from './dom';
import { ariaOf, declaredBy } from './internals';
import { isSecret } from './secrets';

const MAX_NAME = 500;
const CAPTIONS = new Map(Object.entries({ fieldset: 'legend', table: 'caption', figure: 'figcaption', svg: 'title' }));
const BUTTON_TEXT = new Map(Object.entries({ submit: 'Submit', reset: 'Reset', button: '', image: 'Submit' }));

/** `element.labels` searches the whole document each time, so labels are looked up once per read. */
let labelsByRoot = new Map<Node, Map<Element, HTMLLabelElement[]>>();

export function forgetLabels(): void {
  labelsByRoot = new Map();
}

export function labelsOf(control: Element): HTMLLabelElement[] {
  const root = control.getRootNode() as Document | ShadowRoot;
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labels = new Map();
    for (const label of root.querySelectorAll('label')) {
      if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
    }
    labelsByRoot.set(root, labels);
  }
  return labels.get(control) ?? [];
}

/** Text that CSS puts before or after an element, without the glyphs of icon fonts. */
export function generatedText(element: Element, pseudo: '::before' | '::after'): string {
  // Chrome computes the style of a missing pseudo-element anew for each property.
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none') return '';
  // A tab keeps room for its bold state with an unseen copy of its words.
  if (style.visibility !== 'visible' && getComputedStyle(element).visibility === 'visible') return '';
  const spoken = content.replace(/url\(".*?"\)/g, '').split(/"\s*\/\s*(?=")/);
  const strings = (spoken[1] ?? spoken.join('')).match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const text = strings.map((quoted) => quoted.slice(1, -1).replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1')).join('');
  return text.replace(/\p{Private_Use}/gu, '');
}

/** Whether names take in what a part without text stands for, and whether the latest one did. */
let readsWordless = false;
let isBrief = false;
let hasReadWordless = false;

/** A slider's value, or an icon's tooltip. */
function wordlessPart(element: Element): string | undefined {
  if (!readsWordless || isBrief) return undefined;
  const role = element.getAttribute('role');
  const isGauge = role === 'slider' || (role === 'spinbutton' && !(element instanceof HTMLInputElement));
  const isIcon = role === 'img' && !element.ariaLabel && !element.textContent?.trim();
  const words = isGauge ? (element.ariaValueText ?? element.ariaValueNow) : isIcon && element.getAttribute('title');
  hasReadWordless ||= !!words;
  return words || undefined;
}

/** A label that wraps a text field also wraps the list that drops down from it, which comes and goes. */
const isSuggestions = (list: Element, field: Element) =>
  list.matches('ul,ol,[role=listbox]') &&
  field.matches('textarea,input:not([type=checkbox],[type=radio])') &&
  !!list.closest('label')?.contains(field);

/** What `element` says as part of the name of `named`. A hidden element counts only when it was pointed at. */
function textOf(element: Element, named: Element, evenHidden: boolean): string {
  const own = element.getAttribute('aria-label')?.trim();
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? '';
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element === named) return own ?? '';
    return isSecret(element) || /checkbox|radio|hidden|file/.test(element.type) ? '' : element.value;
  }
  const given = wordlessPart(element) ?? own;
  if (given) return given;
  if (element instanceof HTMLImageElement) return element.alt || element.title;
  if (element instanceof SVGSVGElement) return element.querySelector(':scope > title')?.textContent ?? '';
  const parts = flatChildren(element).map((child) => {
    if (!isElement(child)) return child.nodeType === Node.TEXT_NODE ? child.nodeValue : '';
    if (child === named) return ' ';
    if (child.matches('script,style,template') || isSuggestions(child, named)) return '';
    const { display, visibility } = getComputedStyle(child);
    const hidden = display === 'none' || visibility !== 'visible' || child.getAttribute('aria-hidden') === 'true';
    if (hidden && !evenHidden) return '';
    const text = textOf(child, named, evenHidden);
    return display === 'inline' && !child.matches('br,img') ? text : ` ${text} `;
  });
  return generatedText(element, '::before') + parts.join('') + generatedText(element, '::after');
}

export const contentText = (element: Element) => textOf(element, element, false).trim().slice(0, MAX_NAME);

const joined = (sources: Element[], named: Element) =>
  sources
    .map((source) => textOf(source, named, !source.checkVisibility({ visibilityProperty: true })))
    .join(' ')
    .trim();

function nativeName(element: Element, tag: string): string {
  if (('labels' in element && tag !== 'form') || declaredBy(element)) {
    readsWordless = true;
    const labelled = joined(labelsOf(element), element);
    readsWordless = false;
    if (labelled) return labelled;
  }
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image' && element.alt) return element.alt;
    if (element.type === 'file') return 'Choose File';
    const fallback = BUTTON_TEXT.get(element.type);
    return fallback === undefined ? '' : element.value || fallback;
  }
  if (tag === 'img' || tag === 'area') return element.getAttribute('alt') ?? '';
  if (tag === 'optgroup' || tag === 'option') return (element as HTMLOptionElement).label;
  if (element instanceof SVGAElement && !isBrief && !element.querySelector('text')) {
    const title = element.querySelector(':scope > title')?.textContent ?? '';
    hasReadWordless = !!title;
    return title;
  }
  const captionTag = CAPTIONS.get(tag);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? textOf(caption, element, false) : '';
}

export function authoredName(element: Element, tag: string): string {
  hasReadWordless = false;
  const name =
    (element.hasAttribute('aria-labelledby') && joined(byIds(element, 'aria-labelledby'), element)) ||
    ariaOf(element, 'aria-label')?.trim() ||
    nativeName(element, tag);
  return name.trim().slice(0, MAX_NAME);
}

/** Call right after `authoredName`. That name less its wordless parts, if it has any: stored routines may hold this one. */
export function briefName(element: Element, tag: string): string | undefined {
  if (!hasReadWordless) return undefined;
  isBrief = true;
  try {
    return authoredName(element, tag) || hintName(element);
  } finally {
    isBrief = false;
  }
}

/** The last resort, after the element's content. */
export function hintName(element: Element): string {
  const hint = ['title', 'placeholder', 'aria-placeholder'].map((name) => element.getAttribute(name)).find(Boolean);
  return hint?.slice(0, MAX_NAME) ?? '';
}
