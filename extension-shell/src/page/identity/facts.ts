// The facts about an element that its record does not hold.

import type { Boxes, Spot } from '../../generated/page-types';
import { represented } from '../collector/describe';
import { descendants, flatChildren, isElement, isRendered, lineage } from '../collector/dom';
import { authoredName, contentText, hintName } from '../collector/names';
import { idOf, knownEntry, live } from '../collector/registry';
import { isField, roleOf } from '../collector/roles';
import { asIdentifier } from './locators';

const MAX_ICON = 48;
const MOST_TRANSPARENT_TEXTS = 30;
/** How far up a card, or a row of a list, may be from what it holds. */
const [CARD_LEVELS, ROW_LEVELS] = [4, 8];

export const hasRecord = (element: Element) => !!knownEntry(element)?.sent;

export const placeOf = (element: Element) =>
  [...lineage(element)].map(knownEntry).find((entry) => entry && live.has(entry.id));

export function spotOf(element: Element): Spot {
  const [id, subject] = [idOf(element), represented(element)];
  const role = roleOf(subject);
  const content = () => (hasRecord(element) || isField(role) ? '' : contentText(element));
  const name = authoredName(subject, subject.localName) || content() || hintName(subject);
  return { id, place: placeOf(element)?.id ?? id, role, name };
}

/** Something by which to know a picture again. */
export function iconOf(element: Element): string {
  // What a field holds changes.
  if (isField(roleOf(element))) return '';
  const inner = [element];
  for (const at of descendants(element)) if (inner.push(at) > 8) break;
  const drawn = inner.map((at) => {
    if (at instanceof HTMLImageElement) return at.src.split('?')[0]?.split('/').pop();
    if (at instanceof SVGElement) return at.getAttribute('d') ?? at.getAttribute('href') ?? at.getAttribute('points');
    return getComputedStyle(at, '::before').content.match(/^"(.+)"$/)?.[1];
  });
  return (drawn.find(Boolean) ?? element.textContent ?? '').replace(/\s+/g, ' ').trim().slice(0, MAX_ICON);
}

/** The mirror's elements that pass `test` and show this icon. */
export const withIcon = (icon: string, test: (element: Element) => boolean): Element[] =>
  [...live.values()].flatMap(({ element, sent }) => (sent && test(element) && iconOf(element) === icon ? element : []));

function addTexts(element: Element, texts: string[]): string[] {
  const role = roleOf(element);
  if (/^(button|menu|menuitem|tooltip)$/.test(role) || isField(role) || !isRendered(element)) return texts;
  let run = role === 'img' ? authoredName(element, element.localName) : '';
  for (const node of [...flatChildren(element), undefined]) {
    if (texts.length >= MOST_TRANSPARENT_TEXTS) break;
    if (node instanceof Text) run += node.data;
    if (node && !isElement(node)) continue;
    if (run.trim()) texts.push(run);
    run = '';
    if (node) addTexts(node, texts);
  }
  return texts;
}

/** By element. A row may show these only under the pointer, and has to be the same row wherever the pointer is. */
export function transparentTexts(): Record<number, string[]> {
  const found: Record<number, string[]> = {};
  for (const entry of live.values()) {
    const texts = entry.sent ? undefined : addTexts(entry.element, []);
    if (texts?.length) found[entry.id] = texts;
  }
  return found;
}

const neighboursOf = (box: Element) =>
  [box.previousElementSibling, box.nextElementSibling].filter(
    (other): other is Element => other?.localName === box.localName,
  );

const isCard = (box: Element) =>
  !!box.classList[0] && neighboursOf(box).some((other) => other.classList[0] === box.classList[0]);

function repeatedAround(element: Element): Element | undefined {
  const isHiddenCopy = (other: Element) =>
    !(hasRecord(other) && isRendered(other)) &&
    other.textContent === element.textContent &&
    ['class', 'type', 'aria-label', 'title'].every((name) => other.getAttribute(name) === element.getAttribute(name));
  const hidesCopy = (box: Element) => hasRecord(box) && [...box.querySelectorAll(tag)].some(isHiddenCopy);
  const tag = asIdentifier(element.localName);
  const isAlike = (box: Element, other: Element) => other.childElementCount === box.childElementCount;
  const boxes = [...lineage(element)].slice(1, 1 + ROW_LEVELS);
  return boxes.find((box) => neighboursOf(box).some((other) => isAlike(box, other) && hidesCopy(other)));
}

export function boxesAround(element: Element): Boxes {
  const cards = [...lineage(element)].slice(1, 1 + CARD_LEVELS).filter(isCard);
  const repeated = repeatedAround(element);
  return { cards: cards.map(idOf), repeated: repeated && idOf(repeated) };
}
