// What an action changes that no record holds: styles, wordless shapes, the selection, and Chrome's refusal of a form.

import type { Unlisted } from '../../generated/page-types';
import { focusedElement, isElement } from './dom';
import { knownEntry } from './registry';
import { isSecret } from './secrets';

const MOST_WATCHED = 200;
const MOST_TOLD = 3;
const MAX_MESSAGE = 300;

/** The attributes that changed, as they were when the action began. */
const attributes = new Map<Element, Map<string, string | null>>();
/** Elements without words that came or went, with their parents. */
const shapes = new Map<Element, Element>();
let selection = '';
const objected = new WeakSet<Element>();
const objectedNow = new Set<Element>();

function selectedText(): string {
  const current = getSelection();
  return current?.type === 'Range' ? `${current.anchorOffset} ${current}` : '';
}

export function forgetUnlisted(): void {
  for (const noted of [attributes, shapes, objectedNow]) noted.clear();
}

export function watchUnlisted(): void {
  forgetUnlisted();
  selection = selectedText();
}

export function noteUnlisted({ target, attributeName, oldValue, addedNodes, removedNodes }: MutationRecord): void {
  if (attributes.size + shapes.size >= MOST_WATCHED || !isElement(target)) return;
  if (attributeName) {
    const before = attributes.get(target) ?? new Map();
    if (!before.has(attributeName)) before.set(attributeName, oldValue);
    attributes.set(target, before);
    return;
  }
  if (addedNodes.length + removedNodes.length > MOST_TOLD) return;
  for (const node of [...addedNodes, ...removedNodes]) {
    const isShape = isElement(node) && /^(svg|path|use|img|i|span|div)$/.test(node.localName);
    // One that came and went, as a ripple does, has changed nothing.
    if (isShape && !node.textContent?.trim() && !shapes.delete(node)) shapes.set(node, target);
  }
}

export function unlisted(): Unlisted {
  const differs = ([element, before]: [Element, Map<string, string | null>]) =>
    [...before].some(([name, old]) => (Element.prototype.getAttribute.call(element, name) || null) !== (old || null));
  const changed = [...[...attributes].filter(differs).map(([element]) => element), ...shapes.values()];
  const ids = changed.flatMap((element) => {
    // The parts of a picture have no records.
    const picture = (element instanceof SVGElement && element.ownerSVGElement) || element;
    return [knownEntry(element), knownEntry(picture)].find((entry) => entry?.sent) ?? [];
  });
  const focused = objectedNow.size ? focusedElement() : null;
  return {
    restyled: [...new Set(ids.map(({ id }) => id))].slice(0, MOST_TOLD),
    selected: selectedText() !== selection,
    refused: focused && objectedNow.has(focused) ? knownEntry(focused)?.id : undefined,
  };
}

function noteInvalid({ target, isTrusted }: Event): void {
  if (!isTrusted || !(target instanceof Element)) return;
  objected.add(target);
  objectedNow.add(target);
}

export const listenForInvalid = () => addEventListener('invalid', noteInvalid, true);

/** What Chrome says of a field's value, once a person has edited it or Chrome has pointed it out. */
export function validationOf(field: Element, isInvalid: boolean): string | undefined {
  if (!isInvalid && !(objected.has(field) && field === focusedElement())) return undefined;
  const { validationMessage: message, value } = field as HTMLInputElement;
  // Chrome's messages quote parts of the value, and so may the page's.
  const mayTell = value && isSecret(field) && value.split(/[@\s]/).some((part) => part && message?.includes(part));
  return message && !mayTell && message.length <= MAX_MESSAGE ? message : undefined;
}
