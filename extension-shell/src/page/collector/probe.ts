// What only the debugger can see: closed shadow roots and event listeners. The core looks, and tells us here.

import type { Wants } from '../../generated/page-types';
import { changes, markDirty, observe } from './changes';
import { listeners } from './describe';
import { closedRoots, isElement, shadowOf } from './dom';
import { type Entry, frameIds, knownEntry } from './registry';

const BUILT_IN_HOSTS = /^(div|span|p|section|article|aside|main|nav|header|footer|blockquote|body|h[1-6])$/;
/** Up to this many possible hosts are all looked at. Of more, only the likely ones. */
const FEW = 200;
const MOST = 3000;

let possibleHosts = new Set<Element>();
const certainHosts = new Set<Element>();
let hasNewElements = false;
let hasNewListeners = false;
/** The count of mutations when the core listed the listeners ahead of a read. Negative once other work has followed. */
let listedAt: number | undefined;

export function noteNewElement(entry: Entry, tag: string): void {
  entry.probed = true;
  hasNewElements = true;
  if ((tag.includes('-') || BUILT_IN_HOSTS.test(tag)) && !shadowOf(entry.element)) possibleHosts.add(entry.element);
}

export function noteShadowAttached(host: Element): void {
  markDirty(host, true);
  if (knownEntry(host)?.probed || !BUILT_IN_HOSTS.test(host.localName) || !host.shadowRoot) certainHosts.add(host);
}

/** A page may give an element its listener long after the element came, as when it brings a server's markup to life. */
export function noteListener(): void {
  hasNewListeners = true;
}

export function noteWork(): void {
  if (listedAt !== undefined) listedAt = -1;
}

/** The core is about to list the listeners, though no read has asked for that. */
export function noteListing(): void {
  observe();
  [hasNewListeners, listedAt] = [false, changes.count];
}

export function wantsProbe(): Wants {
  const wants = {
    hosts: possibleHosts.size + certainHosts.size > 0,
    listeners: hasNewElements || hasNewListeners,
    isListingStale: listedAt !== undefined && (hasNewListeners || listedAt !== changes.count),
  };
  [hasNewElements, hasNewListeners, listedAt] = [false, false, undefined];
  return wants;
}

/** A host draws something although it has no children, or does not draw those that it has. */
function isLikelyHost(element: Element): boolean {
  if (element.localName.includes('-')) return true;
  const first = element.firstElementChild;
  if (first) return !first.checkVisibility() && !getComputedStyle(first).display;
  return !element.textContent?.trim() && element.getBoundingClientRect().height > 0;
}

export function takeHosts(): Element[] {
  const possible = [...possibleHosts];
  const hosts = [...certainHosts, ...(possible.length <= FEW ? possible : possible.filter(isLikelyHost))];
  possibleHosts = new Set();
  certainHosts.clear();
  return hosts.filter((host) => host.isConnected && !shadowOf(host)).slice(0, MOST);
}

/** Takes closed shadow roots, and elements that have a mouse listener. */
export function learn(...nodes: Node[]): void {
  for (const node of nodes) {
    if (node instanceof ShadowRoot) {
      closedRoots.set(node.host, node);
      markDirty(node.host, true);
    } else if (isElement(node)) {
      listeners.add(node);
      markDirty(node, false);
    }
  }
}

export function learnFrame(owner: Element, frameId: string): void {
  frameIds.set(owner, frameId);
  markDirty(owner, false);
}
