// What replay asks of the page. It finds and judges its candidates in the mirror.

import type { Examination, Sighting } from '../../generated/page-types';
import { isVisible } from '../collector/aim';
import { standInFor } from '../collector/describe';
import { isRendered, matches } from '../collector/dom';
import { forgetLabels } from '../collector/names';
import { elementOf, entryOf, ordinalOf } from '../collector/registry';
import { matchesOf } from '../collector/search';
import { shownValue } from '../collector/states';
import { boxesAround, hasRecord, iconOf, placeOf, spotOf, transparentTexts, withIcon } from './facts';
import { locatorsOf } from './locators';

/** It can be given files without being seen. */
const isFileInput = (element: Element) => matches(element, 'input[type=file]');

function found(element: Element) {
  const place = placeOf(element);
  // Any other element that the last read did not see is transparent, or so new that its surroundings are unknown.
  const isUsable = hasRecord(element) || (place?.sent ? place.isLeaf : isFileInput(element));
  return { ...spotOf(element), isHidden: !isUsable };
}

/** The element that each selector matches alone, and others that a search by role and name would miss. */
export function survey(selectors: string[], icon: string) {
  forgetLabels();
  const matched = selectors.map((selector) =>
    (matchesOf(selector) ?? [])
      .map((element) => standInFor(element) ?? element)
      .filter((element) => isRendered(element) || isFileInput(element)),
  );
  const pictures = icon ? withIcon(icon, (element) => matches(element, 'svg,img,i')) : [];
  return {
    located: matched.map(([only, second]) => (only && !second ? found(only) : null)),
    others: [...pictures, ...matched.flat().filter(isFileInput)].map(found),
  };
}

/** More about the candidates that have the right name. Each gets a ref if it has none. */
export function examine(
  ids: number[],
  wantsIcons: boolean,
  wantsRows: boolean,
): [(Examination | null)[], Sighting['transparent']] {
  const each = ids.map(elementOf).map((element) =>
    element
      ? {
          icon: wantsIcons ? iconOf(element) : '',
          boxes: ids.length === 1 ? boxesAround(element) : undefined,
          visible: isVisible(element) || isFileInput(element),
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
