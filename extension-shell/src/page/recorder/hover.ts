// Tells which hovers mattered: those that revealed what was then used.

import { represented } from '../collector/describe';
import { closest, contains, descendants, lineage } from '../collector/dom';
import { isControl, roleOf } from '../collector/roles';

const SEEN = { visibilityProperty: true, opacityProperty: true };
const MOST_LEVELS = 4;

/** What was shown before the pointer moved on. Unknown from a step until the page has reacted to it. */
let shown: WeakSet<Element> | undefined;
let lastHovered: Element | undefined;
let trail: { trigger: Element; revealed: WeakSet<Element> }[] = [];

const visibleElements = () => [...descendants(document.documentElement)].filter((at) => at.checkVisibility(SEEN));

export function markRest(): void {
  shown = new WeakSet(visibleElements());
  trail = [];
  lastHovered = undefined;
}

/** A menu or a row's buttons, as opposed to content that merely arrived while the pointer was elsewhere. */
function belongsTo(trigger: Element, revealed: Element): boolean {
  const near = [...lineage(trigger)].slice(0, MOST_LEVELS).filter((at) => !at.matches('body,html,main'));
  const floats = (at: Element) => !shown?.has(at) && /absolute|fixed/.test(getComputedStyle(at).position);
  return (
    near.some((at) => contains(at, revealed)) ||
    !!closest(trigger, '[aria-haspopup],[aria-expanded]') ||
    [...lineage(revealed)].some(floats)
  );
}

/** `subject` is what a click here would be on. */
export function noteHover(hit: Element, subject: Element): void {
  if (!shown) return;
  if (!shown.has(hit) && lastHovered && belongsTo(lastHovered, hit)) {
    const revealed = visibleElements().filter((at) => !shown?.has(at));
    trail.push({ trigger: lastHovered, revealed: new WeakSet(revealed) });
    for (const at of revealed) shown.add(at);
  }
  const saysSomething = [...subject.childNodes].some((node) => node.nodeValue?.trim()) || !subject.childElementCount;
  if (isControl(roleOf(represented(subject))) || saysSomething || subject.matches('svg')) lastHovered = subject;
}

/** What has to be hovered over, in order, to show this element. */
export function takeHovers(element: Element): Element[] {
  const triggers: Element[] = [];
  for (const { trigger, revealed } of trail.reverse())
    if (revealed.has(triggers[0] ?? element)) triggers.unshift(trigger);
  shown = undefined;
  trail = [];
  return triggers.filter((trigger) => trigger.isConnected);
}
