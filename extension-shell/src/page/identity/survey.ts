// The facts by which the core knows an element again: of one that is being used, and of those that might be it.

import { isVisible } from '../collector/aim';
import { standInFor } from '../collector/describe';
import { closest, descendants, flatParent, isRendered, lineage } from '../collector/dom';
import { forgetLabels } from '../collector/names';
import { elementOf, entryOf, idOf, ordinalOf } from '../collector/registry';
import { matchesOf } from '../collector/search';
import { shownValue } from '../collector/states';
import { contextOf, Peers } from './context';
import { locatorsOf } from './locators';
import { hidesText, iconOf, nameOf, roleFor } from './texts';

const MOST_RIVALS = 200;

interface Named {
  element: Element;
  role: string;
  name: string;
}

const named = (element: Element, role = roleFor(element)): Named => ({ element, role, name: nameOf(element, role) });

/** It can be given files without being seen. */
const isFileInput = (element: Element) => element.matches('input[type=file]');
const isWithinReach = (element: Element) => isRendered(element) || isFileInput(element);

const everything = () => (document.documentElement ? [...descendants(document.documentElement)] : []);

/** Those of these roles that a person could see. An input that is styled away goes by its label. */
function withRoles(roles: string[]): Named[] {
  return everything().flatMap((element) => {
    const role = roleFor(element);
    const fits = roles.length ? roles.includes(role) : true;
    return fits && role !== 'generic' && isRendered(element) && !standInFor(element) ? [named(element, role)] : [];
  });
}

/** Plain elements whose first line has `word`. Of those around the same text, the innermost, unless one is `kept`. */
function withWord(word: string, kept: Set<Element>): Named[] {
  const has = (text: string | null) => !!text?.toLowerCase().includes(word.toLowerCase());
  const mayHave = (at: Element) =>
    has(at.textContent) || hidesText(at) || ['aria-label', 'title', 'alt'].some((name) => has(at.getAttribute(name)));
  const isPlain = (at: Element) => roleFor(at) === 'generic' && !closest(at, 'button,a[href],select,textarea');
  const plain = everything().filter((at) => mayHave(at) && isPlain(at) && isRendered(at));
  const found = new Map(plain.map((at) => [at, named(at, 'generic')] as const).filter(([, { name }]) => has(name)));
  for (const { element, name } of [...found.values()]) {
    for (const outer of [...lineage(flatParent(element))].filter((at) => found.get(at)?.name === name))
      found.delete(kept.has(outer) ? element : outer);
  }
  return [...found.values()];
}

const withIcon = (icon: string, tag?: string) =>
  everything()
    .filter((at) => (tag ? at.localName === tag : at.matches('svg,img,i')) && iconOf(at) === icon && isRendered(at))
    .map((at) => named(at));

export function sight(element: Element) {
  forgetLabels();
  const { role, name } = named(element);
  const icon = !name && iconOf(element);
  const plain = () => (name ? withWord(name, new Set([element])) : icon ? withIcon(icon, element.localName) : []);
  const alike = role === 'generic' ? plain() : withRoles([role]);
  const rivals = alike.filter((other) => other.name === name && other.element !== element).map((one) => one.element);
  const peers = new Peers([element, ...rivals]);
  return {
    role,
    name,
    tag: element.localName,
    frame: window === top ? '' : (document.URL.split(/[?#]/)[0] ?? ''),
    shadow: element.getRootNode() !== document,
    locators: locatorsOf(element),
    context: contextOf(element, name, peers),
    rivals: rivals.slice(0, MOST_RIVALS).map((rival) => contextOf(rival, name, peers)),
  };
}

export type Sighting = ReturnType<typeof sight>;

interface Search {
  /** Empty for any. */
  roles: string[];
  /** For a plain element: a word of its name, or its icon. */
  word: string;
  icon: string;
  selectors: string[];
}

/** Every element that might be the one, and for each selector whether it matches that element alone. */
export function survey({ roles, word, icon, selectors }: Search) {
  forgetLabels();
  const matches = selectors.map((selector) =>
    (matchesOf(selector) ?? []).map((element) => standInFor(element) ?? element).filter(isWithinReach),
  );
  const located = new Set(matches.flat());
  const plain = word ? withWord(word, located) : icon ? withIcon(icon) : [];
  const all = [...withRoles(roles), ...plain, ...[...located].map((element) => named(element))];
  const distinct = new Map(all.map((one) => [one.element, one]));
  // A plain element and its wrappers are one, and a locator that leads to any of them leads to it.
  const standsFor = new Map<Element, Element>();
  for (const { element, name, role } of [...distinct.values()].filter(({ role, name }) => role === 'generic' && name)) {
    const isSame = (at: Element) => distinct.get(at)?.name === name && distinct.get(at)?.role === role;
    const nest = [...lineage(element)].filter(isSame);
    const kept = nest.find((at) => located.has(at)) ?? element;
    for (const other of nest.filter((at) => at !== kept)) {
      distinct.delete(other);
      standsFor.set(other, kept);
    }
  }
  return [...distinct.values()].map(({ element, role, name }) => ({
    id: idOf(element),
    role,
    name,
    located: matches.map(
      (found) => found.length === 1 && [found[0], standsFor.get(found[0] as Element)].includes(element),
    ),
  }));
}

/** More about those of a survey that have the right name. Each gets a ref if it has none. */
export function examine(ids: number[]) {
  const elements = ids.map(elementOf);
  const peers = new Peers(elements.filter((element) => !!element));
  return elements.map((element) =>
    element
      ? {
          ...contextOf(element, nameOf(element), peers),
          visible: isVisible(element) || isFileInput(element),
          ordinal: ordinalOf(entryOf(element)),
        }
      : null,
  );
}

export function locatorsFor(id: number) {
  const element = elementOf(id);
  return element ? locatorsOf(element) : null;
}

/** What a field or a gauge holds. Null for any other element. */
export function shownValueOf(id: number): string | null {
  const element = elementOf(id);
  return (element && shownValue(element)) ?? null;
}
