// Content that stays transparent until it is scrolled to. It is read only once it has been seen to show.

import { isFadedOut } from './appearance';
import { descendants, lineage } from './dom';
import { controlsIn } from './hover';
import { elementOf } from './registry';
import { nextFrame } from './waiting';

/** Libraries wait until an element is well inside the viewport. */
const REACH = 0.75;
const PATIENCE_MS = 400;

const shown = new WeakSet<Element>();
const neverShown = new WeakSet<Element>();

const isFaded = (element: Element) => isFadedOut(element, getComputedStyle(element));
const lengthOf = (element: Element) => element.textContent?.replace(/\s+/g, '').length ?? 0;

function isAway(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  const scrolls = top >= innerHeight || (document.scrollingElement?.scrollHeight ?? 0) > innerHeight;
  return bottom < 0 || (top > REACH * innerHeight && scrolls);
}

/** A transparent pop-up, or a row's buttons, wait for something else. */
function isTransparentContent(element: Element): boolean {
  const style = getComputedStyle(element);
  if (neverShown.has(element) || !isFadedOut(element, style) || !element.checkVisibility()) return false;
  const inControls = controlsIn(element).reduce((sum, control) => sum + lengthOf(control), 0);
  return /static|relative/.test(style.position) && lengthOf(element) > inControls;
}

export const mayFadeIn = (element: Element) => isTransparentContent(element) && isAway(element);

/** Some pages hide it again when it leaves the viewport. */
export const hasFadedIn = (element: Element) => shown.has(element) && isAway(element);

const elementsOf = (ids: number[]) => ids.flatMap((id) => elementOf(id) ?? []);
const scrollTo = (element: Element) => element.scrollIntoView({ block: 'center', behavior: 'instant' });

/** Scrolls to each in turn, for at most `ms`, and then back. Gives how many it did not get to. */
export async function visitFading(ids: number[], ms: number): Promise<number> {
  const tops = elementsOf(ids);
  const all = tops.flatMap((top) => [top, ...descendants(top)]);
  const waiting = new Set(all.filter((element) => !shown.has(element) && isTransparentContent(element)));
  const boxes = new Set([...waiting].flatMap((element) => [...lineage(element)]));
  const places = [...boxes].map((box) => ({ box, top: box.scrollTop, left: box.scrollLeft }));
  const end = performance.now() + ms;
  for (const next of waiting) {
    if (performance.now() >= end) break;
    scrollTo(next);
    for (const until = performance.now() + PATIENCE_MS; waiting.has(next) && performance.now() < until; ) {
      await nextFrame();
      for (const element of [...waiting].filter((element) => !isFaded(element))) {
        shown.add(element);
        waiting.delete(element);
      }
    }
    if (waiting.delete(next)) neverShown.add(next);
  }
  for (const { box, ...place } of places) {
    if (box.scrollTop !== place.top || box.scrollLeft !== place.left) box.scrollTo({ ...place, behavior: 'instant' });
  }
  return waiting.size;
}

/** Scrolls to the first of them that holds `text`. */
export function scrollToFading(ids: number[], text: string): boolean {
  const fold = (words: string) => words.replace(/\s+/g, ' ').toLowerCase();
  const holds = (element: Element) => fold(element.textContent ?? '').includes(fold(text));
  const holder = elementsOf(ids).find(holds);
  if (holder) scrollTo([...descendants(holder)].findLast(holds) ?? holder);
  return !!holder;
}
