// What the core needs to know a picked element again.

import type { ElementPath, PathLevel, PickedFacts } from '../../generated/page-types';
import { elementOf, idOf } from '../collector/registry';
import { matchesOf } from '../collector/search';
import { collapse } from '../identity/captions';
import { sightOf } from '../recorder/steps';
import { narrower, textOf, wider } from './moves';

const ATTRIBUTES = /^(id|class|name|itemprop|title|src|data-.*)$/;
const MAX_VALUE = 300;

function levelOf(element: Element, picked: Element): PathLevel {
  const siblings = [...(element.parentNode?.children ?? [])].filter((other) => other.localName === element.localName);
  const first = element.firstElementChild;
  return {
    tag: CSS.escape(element.localName),
    attributes: element
      .getAttributeNames()
      .filter((name) => ATTRIBUTES.test(name))
      .map((name) => [name, element.getAttribute(name)?.slice(0, MAX_VALUE) ?? '']),
    place: siblings.indexOf(element) + 1,
    alike: siblings.filter((other) => other !== element && other.classList[0] === element.classList[0]).length,
    link: element.querySelector('a[href]:not([href^="#"],[href^="javascript:"])')?.getAttribute('href') ?? '',
    label:
      first && element !== picked && !first.contains(picked) ? collapse(first.textContent).slice(0, MAX_VALUE) : '',
  };
}

export function pathOf(id: number): ElementPath | null {
  const picked = elementOf(id);
  if (!picked) return null;
  const [levels, root]: [PathLevel[], Node] = [[], picked.getRootNode()];
  for (let at: Element | null = picked; at; at = at.parentElement) levels.push(levelOf(at, picked));
  return { levels, host: root instanceof ShadowRoot ? idOf(root.host) : null };
}

export function matchingAlone(id: number, selectors: string[]): string[] {
  const isAlone = ([only, second]: Element[]) => !!only && only === elementOf(id) && !second;
  return selectors.filter((selector) => isAlone(matchesOf(selector) ?? []));
}

export function pickedFacts(id: number, isValue: boolean): PickedFacts | null {
  const element = elementOf(id);
  if (!element) return null;
  const [sight, outer, inner] = [sightOf(element), wider(element), narrower(element)];
  return {
    sighting: {
      ...sight,
      records: sight.records.since(undefined),
      isValue: isValue && !element.matches('input,textarea'),
    },
    text: textOf(element),
    wider: outer ? idOf(outer) : null,
    narrower: inner ? idOf(inner) : null,
  };
}
