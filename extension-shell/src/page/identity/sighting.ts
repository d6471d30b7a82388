// What the recorder sends of an element that is being used. The core names it and finds its row from the records.

import type { Sighting, Spot } from '../../generated/page-types';
import { type Entry, idOf, knownEntry } from '../collector/registry';
import { isControl, isField, roleOf } from '../collector/roles';
import { encode } from '../collector/walk';
import { boxesAround, iconOf, spotOf, withIcon } from './facts';
import { locatorsOf } from './locators';
import type { Moment } from './moments';

const MOST_OWN_RECORDS = 200;

/** Enough to name an element. */
export type Glimpse = Pick<Sighting, 'spot' | 'locators' | 'records'>;

function* recordsUnder(entry: Entry | undefined): Generator<string> {
  if (!entry?.sent) return;
  yield entry.sent;
  for (const child of entry.children) yield* recordsUnder(child);
}

/** As of the last walk. */
export function glimpse(element: Element, locators = locatorsOf(element)): Glimpse {
  const [spot, records]: [Spot, string[]] = [spotOf(element), []];
  for (const record of recordsUnder(knownEntry(element))) if (records.push(record) === MOST_OWN_RECORDS) break;
  return { spot, locators, records: { base: 0, moment: 0, patch: encode({ root: spot.id, records, removed: [] }) } };
}

/** A sighting whose records are spelt out only as it is sent. */
export type Sight<Records = Moment> = Omit<Sighting, 'records'> & { records: Records };

export function sight<Records extends Pick<Moment, 'transparent'>>(
  element: Element,
  records: Records,
  hasWords: boolean,
): Sight<Records> {
  const [spot, icon] = [spotOf(element), iconOf(element)];
  const isAlike = (other: Element) =>
    isControl(spot.role) ? roleOf(other) === spot.role : !!icon && other.localName === element.localName;
  const mayBeNameless = !spot.name && (!hasWords || isField(spot.role));
  return {
    spot,
    locators: locatorsOf(element),
    records,
    frame: window === top ? '' : (document.URL.split(/[?#]/)[0] ?? ''),
    shadow: element.getRootNode() !== document,
    icon,
    sameIcon: mayBeNameless ? withIcon(icon, isAlike).map(idOf) : undefined,
    boxes: boxesAround(element),
    transparent: records.transparent,
  };
}
