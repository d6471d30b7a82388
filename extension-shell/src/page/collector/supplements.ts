// What a person learns of a page beyond its records. It is kept apart from them, as routines and monitors go by those.

import { Flag } from '../../generated/page-flags';
import type { Supplement } from '../../generated/page-types';
import { toJson } from '../common/json';
import { signOf } from './code';
import type { Facts } from './describe';
import { lineage } from './dom';
import { wordsOfDrawing } from './drawings';
import { isProxy } from './editors';
import { mayFadeIn } from './fading';
import { shownOnHover } from './hover';
import { authoredName, hintName } from './names';
import { type Entry, ordinalOf } from './registry';
import { isField, roleOf } from './roles';
import { shownValue } from './states';
import { BEHIND_WIDGET } from './widgets';

/** By id, as JSON. */
const current = new Map<number, string>();
const unsent = new Set<number>();

function hasRoom(element: Element, width: number, height: number): boolean {
  const box = element.getBoundingClientRect();
  return box.width >= width && box.height >= height && box.right + scrollX > 0;
}

/** A field that takes the input for an editor, a terminal or a styled control. A trap for robots is none of these. */
function unseenField(entry: Entry, tag: string): Supplement | undefined {
  const element = entry.element as HTMLElement;
  if (tag !== 'input' && tag !== 'textarea' && element.getAttribute('role') !== 'textbox') return undefined;
  const role = roleOf(element, tag);
  if (!isField(role) || !element.checkVisibility({ visibilityProperty: true })) return undefined;
  if (element.matches('[aria-hidden=true],[tabindex^="-"],:disabled')) return undefined;
  const around = [...lineage(element)].slice(1, 5).filter((at) => at !== document.body);
  const takesKeys = tag !== 'input' && (!!element.ariaLabel || isProxy(element)) && !element.hasAttribute('name');
  const liesOver = () => getComputedStyle(element).position === 'absolute' && hasRoom(element, 10, 10) && !entry.seen;
  // A combobox's field is often transparent while it shows a choice.
  if (
    !(role === 'slider' || role === 'combobox' || element.matches(BEHIND_WIDGET) || takesKeys || liesOver()) ||
    !around.some((at) => hasRoom(at, 10, 10))
  )
    return undefined;
  const words = [authoredName(element, tag) || hintName(element)];
  // The text in such a field is not what a person sees, and in a terminal may be a password.
  const value = role === 'slider' ? shownValue(element) : undefined;
  return { kind: 'field', words, role, value, ordinal: ordinalOf(entry) };
}

function supplementOf(entry: Entry, tag: string, facts: Facts | undefined): Supplement | undefined {
  const { element, outer } = entry;
  // A field may be hidden by a wrapper of its own, in a control that is in sight.
  if (outer.concealment) return entry.parent?.outer.concealment ? undefined : unseenField(entry, tag);
  if (facts?.visible && !(facts.flags & Flag.concealed)) {
    const words = tag === 'svg' || tag === 'canvas' ? wordsOfDrawing(element, facts.leaf) : undefined;
    if (words) return { kind: 'drawing', words };
    const sign = !facts.inner.naming && signOf(element, facts.style, facts.inner);
    return sign ? { kind: 'sign', words: [sign] } : undefined;
  }
  if (!entry.parent?.seen) return undefined;
  const field = unseenField(entry, tag);
  if (field || facts?.visible) return field;
  const words = shownOnHover(element);
  if (words) return { kind: 'hover', words };
  return mayFadeIn(element) ? { kind: 'scroll', words: [] } : undefined;
}

/** Whether it has one that may change without a mutation of the element. */
export function noteSupplement(entry: Entry, tag: string, facts: Facts | undefined): boolean {
  const supplement = supplementOf(entry, tag, facts);
  if (!supplement) {
    dropSupplement(entry);
    return false;
  }
  const json = toJson(supplement);
  if (current.get(entry.id) !== json) unsent.add(entry.id);
  current.set(entry.id, json);
  return supplement.kind !== 'sign' && supplement.kind !== 'hover';
}

export function dropSupplement({ id }: Entry): void {
  if (current.delete(id)) unsent.add(id);
}

/** Those that changed, or all, as JSON. Null stands for one that is gone. */
export function takeSupplements(all: boolean): string {
  const pairs = [...(all ? current.keys() : unsent)].map((id) => `[${id},${current.get(id) ?? null}]`);
  unsent.clear();
  return `[${pairs}]`;
}
