// Facts about elements and the page that the outline lacks. Runs beside the collector.

import { elementAt, focusedElement, lineage } from '../collector/dom';
import type { Collector } from '../collector/main';

declare const tabroost: Collector;

/** Null for an element that has gone. */
export function placements(ids: number[]) {
  const focused = focusedElement();
  return ids.map((id) => {
    const element = tabroost.element(id);
    if (!element?.isConnected) return null;
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const inViewport = bottom > 0 && top < innerHeight && right > 0 && left < innerWidth && right > left;
    const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
    const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
    const above = inViewport ? elementAt(x, y) : null;
    const labels = [...((element as HTMLInputElement).labels ?? [])];
    const isOwn = (hit: Element) => hit === element || labels.includes(hit as HTMLLabelElement);
    return { inViewport, focused: element === focused, occluded: !!above && ![...lineage(above)].some(isOwn) };
  });
}

const kindOf = (element: Element) => `${element.localName} ${element.classList[0] ?? ''}`;

/** For each element, how many of its siblings are of its kind. */
export function likeSiblings(ids: number[]): number[] {
  const counts = new Map<Node, Map<string, number>>();
  return ids.map((id) => {
    const element = tabroost.element(id);
    const parent = element?.parentNode;
    if (!element || !parent) return 0;
    if (!counts.has(parent)) {
      const kinds = new Map<string, number>();
      for (const kind of [...parent.children].map(kindOf)) kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
      counts.set(parent, kinds);
    }
    return (counts.get(parent)?.get(kindOf(element)) ?? 1) - 1;
  });
}

function scrollerOf(element: Element): Element | undefined {
  const scrolls = (box: Element) => /auto|scroll/.test(getComputedStyle(box).overflowY);
  return [...lineage(element)].find((box) => box.scrollHeight > box.clientHeight + 1 && scrolls(box));
}

/** How far each list reaches. It is given as its own id and those of its first and last item. */
export function extents(lists: [number, number, number][]) {
  return lists.map((ids) => {
    const [list, first, last] = ids.map((id) => tabroost.element(id));
    if (!list || !first || !last) return null;
    const scroller = scrollerOf(first);
    const holdsOnlyIt = scroller && (scroller.textContent?.length ?? 0) < 1.5 * (list.textContent?.length ?? 0);
    return {
      declaredRows: Number(list.getAttribute('aria-rowcount')),
      declaredItems: Number(first.getAttribute('aria-setsize')),
      itemsHeight: last.getBoundingClientRect().bottom - first.getBoundingClientRect().top,
      roomHeight: Math.max(list.getBoundingClientRect().height, holdsOnlyIt ? scroller.scrollHeight : 0),
    };
  });
}

/** The share of the viewport that canvases cover. */
export function canvasShare(): number {
  const area = (canvas: Element) => {
    const { left, top, right, bottom } = canvas.getBoundingClientRect();
    const [width, height] = [
      Math.min(right, innerWidth) - Math.max(left, 0),
      Math.min(bottom, innerHeight) - Math.max(top, 0),
    ];
    return canvas.checkVisibility() ? Math.max(width, 0) * Math.max(height, 0) : 0;
  };
  return (
    [...document.querySelectorAll('canvas')].reduce((sum, canvas) => sum + area(canvas), 0) /
    (innerWidth * innerHeight || 1)
  );
}
