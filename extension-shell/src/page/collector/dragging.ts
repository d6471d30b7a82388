// What is dragged by a handle, and whether a drag ended in a drop.

import type { Found } from '../../generated/page-types';
import { contains, descendants, lineage } from './dom';
import { elementOf } from './registry';
import { found } from './search';

/** How far above the named element its item may be. */
const ITEM_LEVELS = 4;
const LARGEST_GRIP = 80;

const invitesDrag = (element: Element) =>
  element.getAttribute('draggable') === 'true' || /grab|move|all-scroll/.test(getComputedStyle(element).cursor);

function isGrip(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  if (!width || Math.min(width, height) > LARGEST_GRIP || element.matches('a[href],img,input,textarea')) return false;
  const words = ['class', 'aria-label', 'aria-roledescription', 'title']
    .map((name) => element.getAttribute(name))
    .join();
  return !/resiz/i.test(words) && (invitesDrag(element) || /handle|grip|sortable|draggable/i.test(words));
}

export function gripOf(id: number, otherId: number | null): Found | null {
  const [named, other] = [elementOf(id), otherId ? elementOf(otherId) : undefined];
  if (!named) return null;
  const holders = [...lineage(named)].slice(0, ITEM_LEVELS);
  if (holders.some(invitesDrag) || named.matches('[class*=handle i],[role=slider]')) return null;
  for (const holder of holders) {
    if (holder === document.body || (other && contains(holder, other))) break;
    const grips = [...descendants(holder)].filter((part) => !contains(part, named) && isGrip(part));
    const outermost = grips.filter((grip) => !grips.some((outer) => outer !== grip && contains(outer, grip)));
    const [grip] = outermost;
    if (!grip) continue;
    const [row, own] = [named.getBoundingClientRect(), grip.getBoundingClientRect()];
    const isBeside = own.top < row.bottom && row.top < own.bottom;
    return outermost.length === 1 && isBeside && own.width <= LARGEST_GRIP ? found(grip) : null;
  }
  return null;
}

let hasDrop = false;

function noteDrop({ isTrusted }: Event): void {
  hasDrop ||= isTrusted;
}

export function tookDrop(): boolean {
  addEventListener('drop', noteDrop, true);
  const took = hasDrop;
  hasDrop = false;
  return took;
}
