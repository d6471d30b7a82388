// The facts from which the core decides whether an element can be used, and where.

import type { Aim, AimOptions } from '../../generated/page-types';
import { isFadedOut } from './appearance';
import { changes } from './changes';
import { standInFor } from './describe';
import { closest, contains, elementAt, focusedElement, isRendered, lineage, tagOf } from './dom';
import { isProxy } from './editors';
import { controlOf, inspectField, isEditable } from './fields';
import { isEditOpen } from './focus';
import { boxesOf, type Point, pointInFrame, pointsIn } from './geometry';
import { guardPointer } from './guard';
import { forgetLabels, labelsOf } from './names';
import { elementOf } from './registry';
import { isControl, isField, roleOf } from './roles';
import { isDisabled } from './states';
import { nextFrame } from './waiting';
import { layerAround, surfaceFor } from './widgets';

type Hit = Pick<Aim, 'point' | 'coveredBy'>;

const RECENT_MS = 120;

const isUsable = (element: Element) => isControl(roleOf(element));

/** A text that lets the pointer through belongs to the shape or field that it is drawn on. */
function liesOn(text: Element, hit: Element): boolean {
  const isSheer = (element: Element) => getComputedStyle(element).pointerEvents === 'none';
  const parent = text.parentElement;
  if (!parent || isUsable(text) || !isSheer(text)) return false;
  const drawing = closest(text, 'svg');
  const isBelow = !!(text.compareDocumentPosition(hit) & Node.DOCUMENT_POSITION_PRECEDING);
  return drawing
    ? isBelow && contains(drawing, hit)
    : !isSheer(parent) && hit.parentElement === parent && isField(roleOf(hit));
}

/** A field's placeholder, label or chosen value is often an element of its own that lies over it. */
function isCaptionOn(field: Element, cover: Element): boolean {
  const role = roleOf(field);
  if (!isField(role) || contains(field, cover) || !decorates(cover, field)) return false;
  const own = [...lineage(cover)].filter((at) => !contains(at, field));
  if (own.some((at) => isUsable(at) || /dialog|alert|status|progressbar/.test(roleOf(at)))) return false;
  return role === 'combobox' || (own.length > 0 && !!cover.textContent?.trim());
}

/** Whether a press on `hit` is a press on `target`. */
function reaches(hit: Element, target: Element): boolean {
  if (contains(target, hit)) return true;
  if (labelsOf(target).some((label) => contains(label, hit))) return !closest(hit, 'a[href],button');
  // The text or icon of a control often leaves the pointer to the control.
  if (contains(hit, target) && isUsable(hit) && !isUsable(target)) return true;
  return liesOn(target, hit) || isCaptionOn(target, hit);
}

/** A press here would work another control inside the target, such as a card's own delete button. */
function hitsInnerControl(hit: Element, target: Element): boolean {
  for (const at of lineage(hit)) {
    if (at === target || at === controlOf(target)) return false;
    if (isUsable(at) || at.hasAttribute('onclick')) return contains(target, at);
  }
  return false;
}

function decorates(cover: Element, field: Element): boolean {
  const isSmall = cover.getBoundingClientRect().height <= 2 * field.getBoundingClientRect().height + 16;
  return isSmall && [...lineage(field)].slice(1, 4).some((near) => near !== document.body && contains(near, cover));
}

function findHit(target: Element, keyboard: boolean): Hit {
  let coveredBy: string | undefined;
  let lastResort: Point | undefined;
  for (const point of pointsIn(boxesOf(target))) {
    const hit = elementAt(...point);
    if (!hit) continue;
    if (!reaches(hit, target) && !(keyboard && decorates(hit, target))) coveredBy ??= tagOf(hit);
    else if (hitsInnerControl(hit, target) || (!keyboard && isCaptionOn(target, hit))) lastResort ??= point;
    else return { point };
  }
  return lastResort ? { point: lastResort } : { coveredBy };
}

/** Watches the box over two frames, but only if something gives reason to. */
async function motionOf(element: Element): Promise<Aim['motion']> {
  const running = (animation: Animation) => animation.playState === 'running';
  const own = [...lineage(element)].flatMap((at) => at.getAnimations()).filter(running);
  const ends = (animation: Animation) => animation.effect?.getComputedTiming().endTime !== Number.POSITIVE_INFINITY;
  const stirring = performance.now() - Math.max(changes.movedAt, changes.scrolledAt) < RECENT_MS;
  if (!own.length && !stirring && !document.getAnimations().some((other) => running(other) && ends(other)))
    return 'still';
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const first = place();
  for (let frames = 0; frames < 3; frames++) {
    await nextFrame();
    if (place() !== first) return own.length && !own.some(ends) ? 'endless' : 'passing';
  }
  return 'still';
}

export function isVisible(element: Element): boolean {
  if (!isRendered(element) || !boxesOf(element).length) return false;
  if (element.checkVisibility({ opacityProperty: true })) return true;
  // A transparent native control is how pages style one.
  const styled = element.matches(
    'select,input:is([type=checkbox],[type=radio],[type=file],[type=range],[role=combobox])',
  );
  return ![...lineage(element)].slice(styled ? 1 : 0).some((at) => isFadedOut(at, getComputedStyle(at)));
}

async function scrollTo(element: Element, block: ScrollLogicalPosition): Promise<void> {
  element.scrollIntoView({ block, inline: block, behavior: 'instant' });
  // Scroll handlers may move headers or fill rows. Our own jump is no sign of motion.
  await nextFrame();
  changes.scrolledAt = Number.NEGATIVE_INFINITY;
}

/** A suggestion is not held, as its list may close soon after the field has lost the focus. */
function endsEdit(target: Element): boolean {
  const field = focusedElement();
  if (!field || !isEditOpen() || contains(target, field) || contains(field, target)) return false;
  return !closest(target, '[role=listbox],[role=option],[role=menu]') && !layerAround(target, field);
}

/** Null if the element is gone. */
export async function aim({ id, align, rescroll, keyboard, guard }: AimOptions): Promise<Aim | null> {
  const named = elementOf(id);
  if (!named) return null;
  forgetLabels();
  const control = controlOf(named);
  const element = standInFor(named) ?? surfaceFor(isProxy(control) ? control : named) ?? named;
  const visible = isVisible(element);
  const motion = visible ? await motionOf(element) : 'still';
  if (!element.isConnected) return null;
  let hit = visible && !rescroll ? findHit(element, keyboard) : {};
  const scrolled = visible && !hit.point && !!align;
  if (scrolled) {
    await scrollTo(element, align);
    hit = findHit(element, keyboard);
  }
  if (hit.point && guard) guardPointer(element, hit.point, (landed) => reaches(landed, element));
  const struck = hit.point && elementAt(...hit.point);
  const link = struck ? closest(struck, 'a[href],area[href]') : undefined;
  return {
    ...hit,
    leadsTo: link && URL.parse(link.getAttribute('href') ?? '', document.baseURI)?.href,
    opensTab: !!link && (link.getAttribute('target') ?? document.querySelector('base')?.target) === '_blank',
    endsEdit: guard && endsEdit(element),
    visible,
    scrolled,
    hitsFrame: !!struck?.matches('iframe,frame,object,embed'),
    motion,
    enabled: !isDisabled(element) && !isDisabled(control),
    editable: isEditable(control),
    field: keyboard ? inspectField(id) : null,
    inert: !!closest(element, '[inert]'),
    viewport: [innerWidth, innerHeight],
  };
}

/** Carries a point of an inner frame, as fractions of its viewport, into this one. */
export async function aimThrough(
  id: number,
  fractions: Point,
): Promise<(Hit & Pick<Aim, 'viewport' | 'motion'>) | null> {
  const owner = elementOf(id);
  if (!(owner instanceof HTMLElement)) return null;
  const motion = await motionOf(owner);
  const point = pointInFrame(owner, fractions);
  const hit = elementAt(...point);
  const viewport: Point = [innerWidth, innerHeight];
  return hit === owner ? { point, viewport, motion } : { coveredBy: hit ? tagOf(hit) : undefined, viewport, motion };
}

/** The element's bounds once it is in view, in this frame's viewport. */
export async function reveal(id: number): Promise<DOMRect | null> {
  const element = elementOf(id);
  if (!element) return null;
  await scrollTo(element, findHit(element, false).point ? 'nearest' : 'center');
  return element.getBoundingClientRect();
}
