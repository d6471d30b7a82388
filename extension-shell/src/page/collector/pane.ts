// An app that scrolls in a pane is no taller than the window. For a picture of all of it, the pane is stretched.

import { elementAt, lineage } from './dom';

/** The share of the viewport that the app's own pane covers at least. */
const LEAST_SHARE = 0.3;
/** In case the worker stops before it lets go. */
const LONGEST_MS = 60_000;

let undo: (() => void) | undefined;

const hiddenIn = (box: Element) => Math.max(0, box.scrollHeight - box.clientHeight - 1);

function mainPane(): Element | undefined {
  const spots = [0.5, 0.75, 0.25].map((share) => elementAt(share * innerWidth, innerHeight / 2));
  const isPane = (box: Element) =>
    box !== document.scrollingElement &&
    hiddenIn(box) > 0 &&
    box.clientWidth * box.clientHeight >= LEAST_SHARE * innerWidth * innerHeight &&
    /auto|scroll/.test(getComputedStyle(box).overflowY);
  return spots.flatMap((spot) => [...lineage(spot)].reverse()).find(isPane);
}

/** Stretches it by up to `most` pixels. Gives how many it still hides. */
export function stretchPane(most: number): number {
  releasePane();
  const pane = mainPane();
  if (!pane) return 0;
  // On a page that scrolls itself, a pane is only a part of the content.
  if (!most || (document.scrollingElement && hiddenIn(document.scrollingElement) > innerHeight / 4))
    return hiddenIn(pane);
  const [more, top] = [Math.min(hiddenIn(pane) + 1, most), pane.scrollTop];
  // The root of an app that is fixed in place has no height of its own.
  const least = (box: Element) => (box === document.documentElement ? innerHeight : 0);
  const boxes = [...lineage(pane)].map((box) => ({
    box,
    height: Math.max(box.getBoundingClientRect().height, least(box)),
  }));
  // An animation leaves the page's markup as it is.
  const animations = boxes.map(({ box, height }) => {
    const minHeight = `${height + more}px`;
    return box.animate({ minHeight: [minHeight, minHeight] }, { fill: 'forwards' });
  });
  const timer = setTimeout(releasePane, LONGEST_MS);
  undo = () => {
    clearTimeout(timer);
    for (const animation of animations) animation.cancel();
    pane.scrollTo({ top, behavior: 'instant' });
  };
  pane.scrollTo({ top: 0, behavior: 'instant' });
  return hiddenIn(pane);
}

export function releasePane(): void {
  undo?.();
  undo = undefined;
}
