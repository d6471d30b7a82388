// Numbers for elements: an id for every one that the core hears of, and an ordinal for each that carries a ref.

import { PAGE, type Surroundings } from './appearance';

export class Entry {
  ordinal = 0;
  parent: Entry | undefined;
  depth = 0;
  children: Entry[] = [];
  /** What it inherited when it was last read, and what it passed on. */
  outer: Surroundings = PAGE;
  inner: Surroundings = PAGE;
  /** The record that the core holds, as JSON. Empty while the element is not shown. */
  sent = '';
  /** The last answer of `checkVisibility`. */
  seen = false;
  /** The last read that went through its whole subtree. */
  walkedIn = 0;
  probed = false;
  /** Its children are not read. */
  isLeaf = false;

  constructor(
    readonly id: number,
    readonly element: Element,
  ) {}
}

const entries = new WeakMap<Element, Entry>();
/** The entries that are part of the mirror, hidden ones included. */
export const live = new Map<number, Entry>();
/** Elements that the core may ask for while they are outside the mirror. */
const lent = new Map<number, WeakRef<Element>>();
const byOrdinal = new Map<number, WeakRef<Element>>();
let lastId = 0;
let lastOrdinal = 0;

const collected = new FinalizationRegistry<() => void>((forget) => forget());

export const knownEntry = (element: Element) => entries.get(element);

export function entryOf(element: Element): Entry {
  let entry = entries.get(element);
  if (!entry) {
    entry = new Entry(++lastId, element);
    entries.set(element, entry);
  }
  return entry;
}

function remember(map: Map<number, WeakRef<Element>>, key: number, element: Element): void {
  if (map.has(key)) return;
  map.set(key, new WeakRef(element));
  collected.register(element, map.delete.bind(map, key));
}

export function idOf(element: Element): number {
  const { id } = entryOf(element);
  remember(lent, id, element);
  return id;
}

/** Undefined once the element has left the document. */
export function elementOf(id: number): Element | undefined {
  const element = live.get(id)?.element ?? lent.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

export function ordinalOf(entry: Entry): number {
  if (!entry.ordinal) {
    entry.ordinal = ++lastOrdinal;
    remember(byOrdinal, entry.ordinal, entry.element);
  }
  return entry.ordinal;
}

export const ordinalCount = () => lastOrdinal;

export function elementWithOrdinal(ordinal: number): Element | undefined {
  const element = byOrdinal.get(ordinal)?.deref();
  return element?.isConnected ? element : undefined;
}

/** Ends a ref for good. Its element, in the page or not, gets another when it is next read. */
export function retire(ordinal: number): Element | undefined {
  const element = byOrdinal.get(ordinal)?.deref();
  byOrdinal.delete(ordinal);
  if (element) entryOf(element).ordinal = 0;
  return element;
}

/** The frames that elements hold, which the core finds by the debugger. */
export const frameIds = new WeakMap<Element, string>();
