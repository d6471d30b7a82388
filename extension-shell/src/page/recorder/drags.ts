// Where something is dropped.

import { contains, lineage } from '../collector/dom';
import { isControl, roleOf } from '../collector/roles';
import { afterwards } from './gestures';
import { latest, report, type Seen, sightOf } from './steps';
import { subjectOf, wordsOf } from './subject';

const MOST_LEVELS = 4;
const MOST_ITEMS = 300;

export type Places = Map<Element, { box: DOMRect; precedes: boolean }>;

const precedes = (one: Element, other: Element) =>
  !!(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

/** Where the neighbours of what may be dragged are, in the page. A sortable list moves them out of the way. */
export function placesAround(element: Element): Places {
  const isAlike = (item: Element, other: Element) =>
    other !== item && other.localName === item.localName && other.classList[0] === item.classList[0];
  for (const item of [...lineage(element)].slice(0, MOST_LEVELS)) {
    if ((item.parentElement?.childElementCount ?? MOST_ITEMS) >= MOST_ITEMS) break;
    const others = [...(item.parentElement?.children ?? [])].filter((other) => isAlike(item, other));
    if (!others.length) continue;
    const place = (other: Element) => {
      const { x, y, width, height } = other.getBoundingClientRect();
      return [
        other,
        { box: new DOMRect(x + scrollX, y + scrollY, width, height), precedes: precedes(other, item) },
      ] as const;
    };
    return new Map(others.map(place));
  }
  return new Map();
}

/** The innermost element that says what an item says first. */
function wordsIn(item: Element): Element {
  const words = wordsOf(item);
  return subjectOf([...item.querySelectorAll('*')].findLast((part) => wordsOf(part) === words) ?? item);
}

/** Where something is dropped, the place counts even if it says nothing. */
export function drop(seen: Seen, places: Places, { pageX, pageY }: MouseEvent, hit: Element | undefined): void {
  const holds = ({ left, right, top, bottom }: DOMRect) =>
    pageX >= left && pageX <= right && pageY >= top && pageY <= bottom;
  const neighbour = [...places].find(
    ([item, { box }]) => item.isConnected && holds(box) && !contains(item, seen.element),
  )?.[0];
  if (neighbour && wordsOf(neighbour)) {
    const to = sightOf(wordsIn(neighbour));
    report({ action: 'drag' }, seen, { to });
    const { key } = latest;
    afterwards(() => {
      const hasPassed =
        seen.element.isConnected && precedes(neighbour, seen.element) !== places.get(neighbour)?.precedes;
      if (hasPassed && latest.key === key) report({ action: 'drag' }, seen, { to, passes: true }, key);
      return hasPassed;
    });
  } else if (hit) {
    const to = wordsOf(hit) || isControl(roleOf(hit)) ? subjectOf(hit) : hit;
    report({ action: 'drag' }, seen, { to: sightOf(isControl(roleOf(to)) ? to : hit) });
  }
}
