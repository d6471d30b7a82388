// The role, name and states that a custom element declares through `ElementInternals`. Only the tracker can see them.

import type { Declared } from '../common/work';

let askName = '';
let answerName = '';
let isInUse = false;
let plain = new WeakSet<Element>();

function noteUse(): void {
  isInUse = true;
  plain = new WeakSet();
}

export function listenForInternals(names: { attached: string; internals: string; declared: string }): void {
  [askName, answerName] = [names.internals, names.declared];
  addEventListener(names.attached, noteUse);
}

/** By the attributes' names. */
export function declaredBy(element: Element): Declared | undefined {
  if (!isInUse || !element.localName.includes('-') || plain.has(element)) return undefined;
  let declared: Declared | undefined;
  const take = (event: Event) => {
    declared = (event as CustomEvent<Declared>).detail;
  };
  addEventListener(answerName, take);
  element.dispatchEvent(new Event(askName, { composed: true }));
  removeEventListener(answerName, take);
  if (!declared) plain.add(element);
  return declared;
}

/** An attribute outranks what the element declares. */
export const ariaOf = (element: Element, name: string) =>
  element.getAttribute(name) ?? declaredBy(element)?.[name] ?? null;
