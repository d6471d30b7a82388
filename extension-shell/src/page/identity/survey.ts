// What replay asks of the page. It finds and judges its candidates in the mirror.

import type { Examination, Sighting, Spot } from '../../generated/page-types';
import { isVisible } from '../collector/aim';
import { standInFor } from '../collector/describe';
import { flatParent, isRendered, lineage, matches } from '../collector/dom';
import { inspectField } from '../collector/fields';
import { forgetLabels } from '../collector/names';
import { elementOf, entryOf, idOf, live, ordinalOf } from '../collector/registry';
import { isField, roleOf } from '../collector/roles';
import { matchesOf } from '../collector/search';
import { shownValue } from '../collector/states';
import { surfaceFor } from '../collector/widgets';
import { DROPDOWNS, steadyName } from './captions';
import { boxesAround, hasRecord, iconOf, placeOf, spotOf, transparentTexts, withIcon } from './facts';
import { locatorsOf } from './locators';

/** It can be given files without being seen. */
const isFileInput = (element: Element) => matches(element, 'input[type=file]');

/** A field that is hidden or transparent, and is worked through a widget that is drawn for it. */
function hasSurface(element: Element): boolean {
  if (!isField(roleOf(element))) return false;
  const [surface, parent] = [surfaceFor(element), flatParent(element)];
  return surface ? isVisible(surface) : isRendered(element) && !!parent && hasRecord(parent);
}

function found(element: Element): Spot {
  const place = placeOf(element);
  // Any other element that the last read did not see is transparent, or so new that its surroundings are unknown.
  const isUsable = hasRecord(element) || (place?.sent ? place.isLeaf : isFileInput(element) || hasSurface(element));
  return { ...spotOf(element), isHidden: !isUsable, steadyName: steadyName(element) };
}

/** The dropdowns, sliders and editors that the mirror lacks, or knows by a name that changes. */
function unlistedControls(): Element[] {
  const all = matchesOf(`${DROPDOWNS},select,[type=range],textarea,[role=textbox],[contenteditable]`) ?? [];
  const isWidget = (at: Element) => !!surfaceFor(at) || matches(at, '[role=combobox],[type=range]');
  return all.filter((at) => (hasRecord(at) ? steadyName(at) !== undefined : isWidget(at) && hasSurface(at)));
}

/** The element that each selector matches alone, and others that a search by role and name would miss. */
export function survey(selectors: string[], icon: string, wantsControls: boolean) {
  forgetLabels();
  const matched = selectors.map((selector) =>
    (matchesOf(selector) ?? [])
      .map((element) => standInFor(element) ?? element)
      .filter((element) => isRendered(element) || isFileInput(element) || hasSurface(element)),
  );
  const pictures = icon ? withIcon(icon, (element) => matches(element, 'svg,img,i')) : [];
  const controls = wantsControls ? unlistedControls() : [];
  return {
    located: matched.map(([only, second]) => (only && !second ? found(only) : null)),
    others: [...pictures, ...controls, ...matched.flat().filter(isFileInput)].map(found),
  };
}

function isOffPage(element: Element): boolean {
  const { right, bottom } = element.getBoundingClientRect();
  return right + scrollX <= 0 || bottom + scrollY < -innerHeight;
}

/** The ordinal of what the pointer can rest on to bring out an element: itself, or the nearest box in sight around it. */
function holderOf(element: Element | undefined): number | null {
  const holder = [...lineage(element ?? null)].find((at) => isVisible(at) && !isOffPage(at));
  return holder && !matches(holder, 'body,html') ? ordinalOf(entryOf(holder)) : null;
}

/** For the one element that a selector matches, shown or not, and for each of these elements. */
export function holdersOf(selectors: string[], ids: number[]): number[] {
  const alone = selectors.map((selector) => matchesOf(selector) ?? []).find((all) => all.length === 1);
  return [...new Set([...ids.map(elementOf), alone?.[0]].flatMap((element) => holderOf(element) ?? []))];
}

/** Empty for a link that leaves it to a script where it leads. */
function addressOf(element: Element): string {
  const isScripted =
    /^(#!?|javascript:.*|)$/.test(element.getAttribute('href') ?? '') || element.hasAttribute('onclick');
  const hasOwnData = element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  return element instanceof HTMLAnchorElement && !isScripted && !hasOwnData ? element.href : '';
}

/** More about the candidates that have the right name. Each gets a ref if it has none. */
export function examine(
  ids: number[],
  wantsIcons: boolean,
  wantsRows: boolean,
  wantsField: boolean,
): [(Examination | null)[], Sighting['transparent']] {
  const each = ids.map(elementOf).map((element) =>
    element
      ? {
          icon: wantsIcons ? iconOf(element) : '',
          address: addressOf(element),
          boxes: ids.length === 1 ? boxesAround(element) : undefined,
          visible: isVisible(element) || isFileInput(element) || hasSurface(element),
          offPage: isOffPage(element) && !isField(roleOf(element)) && !isFileInput(element),
          field: ids.length === 1 && wantsField ? inspectField(idOf(element)) : null,
          ordinal: ordinalOf(entryOf(element)),
        }
      : null,
  );
  return [each, wantsRows ? transparentTexts() : {}];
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

const FEW_PIXELS = 40;

/** Scrolls the page and each list in it by most of its height, or back to the top. Whether any moved. */
export function scrollLists(toStart: boolean): boolean {
  const scrolls = (at: Element) =>
    at.scrollHeight > at.clientHeight + FEW_PIXELS && /auto|scroll/.test(getComputedStyle(at).overflowY);
  const lists = [...live.values()].flatMap(({ element, sent }) => (sent && scrolls(element) ? element : []));
  const move = (list: Element) => {
    const before = list.scrollTop;
    list.scrollTo({ top: toStart ? 0 : before + list.clientHeight * 0.9, behavior: 'instant' });
    return list.scrollTop !== before;
  };
  const all = [...lists.filter((list) => !matches(list, 'textarea,select')), document.scrollingElement ?? []].flat();
  return all.map(move).includes(true);
}
