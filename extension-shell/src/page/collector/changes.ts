// Notes what has mutated since the last read.

import { isElement, shadowOf } from './dom';
import { type Entry, knownEntry, live } from './registry';
import { noteUnlisted } from './unlisted';

/** A mutation costs the page about as much to observe as an element costs to read. So observing ends once there have been
 * more of them than elements, within these bounds. An action waits on mutations, and goes on to the upper one. */
const [FEWEST_RECORDS, MOST_RECORDS] = [300, 20_000];
const OPTIONS = { subtree: true, childList: true, attributes: true, attributeOldValue: true, characterData: true };

export const changes = {
  /** Entries to read again; true if their whole subtree is in doubt. */
  dirty: new Map<Entry, boolean>(),
  everything: true,
  isActing: false,
  /** Counts every mutation, for those who wait on one. */
  count: 0,
  countedAt: 0,
  /** When a script last moved something. */
  movedAt: Number.NEGATIVE_INFINITY,
  scrolledAt: Number.NEGATIVE_INFINITY,
};

export const shadowRoots = new Set<ShadowRoot>();
const waiters = new Set<() => void>();
const observer = new MutationObserver(note);
let records = 0;
/** A script was moving something when observing ended, and may still be. */
let wasMoving = false;
let styleSheets = 0;

export function markDirty(element: Element, deep: boolean): void {
  const entry = knownEntry(element);
  if (entry && live.has(entry.id)) changes.dirty.set(entry, deep || (changes.dirty.get(entry) ?? false));
}

const isStyleSheet = (node: Node) =>
  isElement(node) && (node.localName === 'style' || (node.localName === 'link' && node.matches('[rel~=stylesheet]')));

function note(batch: MutationRecord[]): void {
  if (!batch.length) return;
  changes.count += 1;
  changes.countedAt = performance.now();
  records += batch.length;
  if (changes.isActing) batch.forEach(noteUnlisted);
  const isIdle = !changes.isActing && !waiters.size;
  if (records > MOST_RECORDS || (isIdle && records > Math.max(FEWEST_RECORDS, live.size))) {
    changes.everything = true;
    wasMoving = batch.some(({ attributeName }) => attributeName === 'style');
    observer.disconnect();
  } else {
    batch.forEach(noteOne);
  }
  for (const wake of waiters) wake();
}

function noteOne({ type, target, attributeName, addedNodes, removedNodes }: MutationRecord): void {
  if (attributeName === 'style') changes.movedAt = performance.now();
  if (changes.everything) return;
  const holder = type === 'characterData' ? target.parentNode : target;
  const element = holder instanceof ShadowRoot ? holder.host : holder;
  if (!element) return;
  const restyled = () => [...addedNodes, ...removedNodes].some(isStyleSheet);
  if (!isElement(element) || isStyleSheet(element) || (type === 'childList' && restyled())) {
    changes.everything = true;
  } else if (attributeName === 'slot' && element.parentElement) {
    markDirty(element.parentElement, true);
  } else {
    markDirty(element, type === 'attributes' || !!shadowOf(element));
  }
}

export function observeRoot(root: ShadowRoot): void {
  if (shadowRoots.has(root)) return;
  shadowRoots.add(root);
  observer.observe(root, OPTIONS);
}

/** Takes in the mutations so far, and watches for more. */
export function observe(): void {
  note(observer.takeRecords());
  // A linked style sheet takes effect some time after its element arrives.
  if (styleSheets !== document.styleSheets.length) changes.everything = true;
  styleSheets = document.styleSheets.length;
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  if (changes.everything) for (const root of [document, ...shadowRoots]) observer.observe(root, OPTIONS);
  if (wasMoving) changes.movedAt = performance.now();
  wasMoving = false;
  records = 0;
}

export function onMutation(wake: () => void): () => void {
  waiters.add(wake);
  return () => waiters.delete(wake);
}
