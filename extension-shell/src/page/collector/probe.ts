// What only the debugger can see: closed shadow roots and event listeners. The core looks, and tells us here.

import type { Wants } from '../../generated/page-types';
import { MOUSE_EVENTS } from '../common/work';
import { markDirty, shadowRoots } from './changes';
import { listeners } from './describe';
import { closedRoots, isElement, shadowOf } from './dom';
import { type Entry, frameIds, knownEntry } from './registry';

const BUILT_IN_HOSTS = /^(div|span|p|section|article|aside|main|nav|header|footer|blockquote|body|h[1-6])$/;
/** Up to this many possible hosts are all looked at. Of more, only the likely ones. */
const FEW = 200;
const MOST = 3000;
/** Where a handler can be that the tracker does not see. */
const UNTRACKED = `svg,math,${MOUSE_EVENTS.map((type) => `[on${type}]`)}`;

let possibleHosts = new Set<Element>();
const certainHosts = new Set<Element>();
let hasNewElements = false;
let hasNewListeners = false;
/** The tracker tells of each, unless the page's scripts ran before ours. */
let mayHaveListeners = !!document.documentElement;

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
  hasNewListeners = mayHaveListeners = true;
}

/** Another window's scripts go through that window's tracker. */
function lacksListeners(): boolean {
  mayHaveListeners ||= window !== top || !!opener || window.length > 0 || shadowRoots.size > 0;
  return !mayHaveListeners && !document.querySelector(UNTRACKED);
}

export function wantsProbe(): Wants {
  const wants = {
    hosts: possibleHosts.size + certainHosts.size > 0,
    listeners: hasNewListeners || (hasNewElements && !lacksListeners()),
  };
  hasNewElements = hasNewListeners = false;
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
