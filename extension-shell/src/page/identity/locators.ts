// Selectors that match one element alone.

import type { Locators } from '../../generated/page-types';
import { shadowRoots } from '../collector/changes';
import { matchesOf } from '../collector/search';

const ATTRIBUTES = ['data-testid', 'data-test', 'data-qa', 'data-cy', 'id', 'name', 'aria-label'];

/** The first use of `CSS` in a document costs as much as all the rest of a sighting. */
export const asIdentifier = (name: string) => (/^[a-z_][\w-]*$/i.test(name) ? name : CSS.escape(name));

function byAttribute(element: Element, name: string): string | undefined {
  const value = element.getAttribute(name);
  if (!value || value.length > 200) return undefined;
  return name === 'id' ? `#${asIdentifier(value)}` : `[${name}=${JSON.stringify(value)}]`;
}

/** Its tag and its place among those of that tag, then the same for each ancestor in its own tree, outermost first. */
function placesOf(element: Element): [string, number][] {
  const places: [string, number][] = [];
  for (let at: Element | null = element; at; at = at.parentElement) {
    let place = 1;
    for (let before = at.previousElementSibling; before; before = before.previousElementSibling)
      if (before.localName === at.localName) place += 1;
    places.unshift([at.localName, place]);
  }
  return places;
}

export function locatorsOf(element: Element): Locators {
  const root = element.getRootNode();
  const isAlone = (selector: string | undefined) => {
    if (!selector) return false;
    const isUnread = root instanceof ShadowRoot && !shadowRoots.has(root);
    const matches = [...(matchesOf(selector) ?? []), ...(isUnread ? root.querySelectorAll(selector) : [])];
    return matches.length === 1 && matches[0] === element;
  };
  const classes = [...element.classList].filter((name) => !/\d/.test(name)).slice(0, 3);
  const places = placesOf(element);
  const path = places.map(([tag, place]) => `${asIdentifier(tag)}:nth-of-type(${place})`);
  const chain = [element.localName, ...classes].map(asIdentifier).join('.');
  const xpath = places.map(([tag, place]) => `/${tag}[${place}]`).join('');
  // Such a path can only lead here. One through a drawing, or a tag with a prefix, may lead nowhere.
  const isPlainHtml = document.contentType === 'text/html' && !/:|\/(svg|math)\[/.test(xpath);
  return {
    attribute: ATTRIBUTES.map((name) => byAttribute(element, name)).find(isAlone),
    classChain: [classes.length ? chain : undefined].find(isAlone),
    css: path.map((_, at) => path.slice(-at - 1).join(' > ')).find(isAlone),
    xpath: root === document && (isPlainHtml || isAlone(xpath)) ? xpath : undefined,
  };
}
