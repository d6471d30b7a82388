// Reads the page into records, and gives the core those that differ from what it holds.

import { Flag } from '../../generated/page-flags';
import { toJson } from '../common/json';
import { canvasColor, PAGE, type Surroundings, sameSurroundings } from './appearance';
import { changes, observe, observeRoot } from './changes';
import { linesInOrder } from './code';
import { describe, type Facts, textFlags } from './describe';
import { flatChildren, isElement, shadowOf } from './dom';
import { forgetLabels, generatedText } from './names';
import { noteNewElement } from './probe';
import { type Entry, entryOf, live, ordinalOf } from './registry';
import { dropSupplement, noteSupplement } from './supplements';

/** Deeper than any real page, and shallow enough for the core's stack. Below it there is only text. */
const MAX_DEPTH = 400;
const SEEN = { visibilityProperty: true, opacityProperty: true };
const NEVER_SHOWN = new Set('head script style template noscript link meta title defs tabroost-indicator'.split(' '));

export interface Patch {
  root: number;
  /** Each is `[id, shape, flags, children, role, name, ordinal, extras]` as JSON, less any empty tail. */
  records: string[];
  removed: number[];
}

const isSeen = (element: Element) => Element.prototype.checkVisibility.call(element, SEEN);

let pass = 0;
/** The records that the core has yet to get, by id. Empty for an element that is no longer shown. */
const unsent = new Map<number, string>();
/** Entries that their parent no longer lists, with that parent. One that another has taken since has only moved. */
let unlisted: [Entry, Entry | undefined][] = [];
let root: Entry | undefined;
/** Those that may change without a mutation or a new style, as a field's value does. */
const volatile = new Set<Entry>();
/** The page's rendering when every element's visibility was last asked for, and with its mutations when each was last read. */
let sweptAt: string | undefined;
let walkedAt: string | undefined;

const shapes = new Map<string, number>();

/** Equal for elements of the same tag and first class, by which the core knows a list's rows. */
function shapeOf(element: Element, tag: string): number {
  const key = element.hasAttribute('class') ? `${tag}.${element.classList[0]}` : tag;
  let shape = shapes.get(key);
  if (!shape) {
    shape = shapes.size + 1;
    shapes.set(key, shape);
  }
  return shape;
}

function visit(entry: Entry, deep: boolean): void {
  const { element } = entry;
  const tag = element.localName;
  if (deep) entry.walkedIn = pass;
  entry.seen = isSeen(element);
  const facts = describe(element, tag, entry.outer, entry.seen);
  const before = entry.children;
  entry.children = [];
  if (facts) {
    const goesDeep = deep || !entry.sent || !sameSurroundings(entry.inner, facts.inner);
    entry.inner = facts.inner;
    entry.isLeaf = facts.leaf;
    if (facts.addressable) ordinalOf(entry);
    if (!entry.probed) noteNewElement(entry, tag);
    send(entry, tag, facts, facts.leaf ? [] : contentOf(entry, tag, facts, goesDeep));
  } else {
    unsend(entry);
  }
  if (noteSupplement(entry, tag, facts) || (facts ? facts.volatile : tag === 'input')) volatile.add(entry);
  else volatile.delete(entry);
  if (before.length === entry.children.length && before.every((child, at) => child === entry.children[at])) return;
  const kept = new Set(entry.children);
  for (const child of before) if (!kept.has(child)) unlisted.push([child, entry]);
}

function contentOf(entry: Entry, tag: string, facts: Facts, deep: boolean): (number | string)[] {
  const { element } = entry;
  if (entry.depth >= MAX_DEPTH) return [(element as HTMLElement).innerText ?? ''];
  const shadow = shadowOf(element);
  if (shadow) observeRoot(shadow);
  const closed = tag === 'details' && !element.hasAttribute('open');
  const showsText = !closed && tag !== 'canvas' && tag !== 'object' && facts.style.contentVisibility !== 'hidden';
  const content: (number | string)[] = [];
  const addText = (text: string, origin = 0) => {
    if (!text || !showsText) return;
    const flags = textFlags(facts, text);
    if (flags === undefined) return;
    facts.flags |= flags | origin;
    content.push(text);
  };
  if (facts.inner.naming) addText(generatedText(element, '::before'), Flag.textBefore);
  const children = flatChildren(element);
  const lines = linesInOrder(children, facts.style);
  // A line moves by its own style, which is no mutation of this element.
  if (lines) facts.volatile = true;
  for (const node of lines ?? children) {
    if (node.nodeType === Node.TEXT_NODE) addText(node.nodeValue ?? '');
    else if (isElement(node) && !NEVER_SHOWN.has(node.localName)) {
      const child = entryOf(node);
      const isNew = child.parent !== entry || !live.has(child.id);
      if (isNew || deep) enter(child, entry, facts.inner);
      entry.children.push(child);
      // Hidden children are listed too, so that showing one changes only its own record.
      content.push(child.id);
    }
  }
  if (facts.inner.naming) addText(generatedText(element, '::after'), Flag.textAfter);
  return content;
}

function enter(entry: Entry, parent: Entry | undefined, outer: Surroundings): void {
  entry.parent = parent;
  entry.depth = parent ? parent.depth + 1 : 0;
  entry.outer = outer;
  live.set(entry.id, entry);
  try {
    visit(entry, true);
  } catch (error) {
    // An element that defies reading must not cost the page around it, or go unmentioned.
    if (!parent) throw error;
    entry.sent = toJson([entry.id, 0, Flag.block, [], 'unreadable', `${error}`]);
    unsent.set(entry.id, entry.sent);
  }
}

function send(entry: Entry, tag: string, facts: Facts, content: (number | string)[]): void {
  const record: unknown[] = [entry.id, shapeOf(entry.element, tag), facts.flags, content];
  if (facts.role || facts.name || facts.addressable || facts.extras) {
    record.push(facts.role, facts.name, facts.addressable ? ordinalOf(entry) : 0);
    if (facts.extras) record.push(facts.extras);
  }
  const json = toJson(record);
  if (json === entry.sent) return;
  entry.sent = json;
  unsent.set(entry.id, json);
}

function unsend(entry: Entry): void {
  if (entry.sent) unsent.set(entry.id, '');
  entry.sent = '';
}

function drop(entry: Entry, from: Entry | undefined): void {
  if (entry.parent !== from) return;
  unsend(entry);
  dropSupplement(entry);
  live.delete(entry.id);
  volatile.delete(entry);
  for (const child of entry.children) drop(child, entry);
  entry.children = [];
}

/** Styles can show or hide an element without any mutation near it. */
function sweep(): void {
  for (const entry of live.values()) if (isSeen(entry.element) !== entry.seen) changes.dirty.set(entry, true);
}

/**
 * Brings the records up to date. `rendering` differs once Chrome has computed any style or box anew. Without it, anything
 * may have changed.
 */
export function walk(whole: boolean, rendering: string | null): void {
  observe();
  const state = `${rendering} ${changes.count}`;
  forgetLabels();
  pass += 1;
  const top = document.documentElement && entryOf(document.documentElement);
  if (root && root !== top) unlisted.push([root, undefined]);
  if (top && ((whole && state !== walkedAt) || changes.everything || root !== top)) {
    enter(top, undefined, { ...PAGE, backdrop: canvasColor() });
    walkedAt = rendering ? state : undefined;
  } else {
    // A missing rendering must not pass for the same one as before.
    if (!rendering || rendering !== sweptAt) sweep();
    for (const entry of volatile) if (!changes.dirty.has(entry)) changes.dirty.set(entry, false);
    for (const [entry, deep] of [...changes.dirty].sort(([a], [b]) => a.depth - b.depth)) {
      if (entry.walkedIn !== pass && entry.element.isConnected) visit(entry, deep);
    }
  }
  for (const [entry, parent] of unlisted) drop(entry, parent);
  unlisted = [];
  root = top;
  sweptAt = rendering ?? sweptAt;
  changes.dirty.clear();
  changes.everything = false;
}

export const hasUnsent = () => unsent.size > 0;

/** What has changed since the core last took a patch. The recorder may have walked in between. */
export function takePatch(): Patch {
  const patch: Patch = { root: root?.id ?? 0, records: [], removed: [] };
  for (const [id, record] of unsent) {
    if (record) patch.records.push(record);
    else patch.removed.push(id);
  }
  unsent.clear();
  return patch;
}

export const encode = ({ root, records, removed }: Patch) =>
  `{"root":${root},"records":[${records}],"removed":[${removed}]}`;

/** Every record, for a core that has lost its mirror or is to make one of this moment. */
export function recall(): Patch {
  return { root: root?.id ?? 0, records: [...live.values()].map((entry) => entry.sent).filter(Boolean), removed: [] };
}
