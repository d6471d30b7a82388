// Days that are picked in a calendar.

import { contains, isRendered, lineage } from '../collector/dom';
import { matchesOf } from '../collector/search';
import { controlFor, namesOf } from './controls';
import { afterwards, type Gesture, runOf } from './gestures';
import { type Action, latest, report, type Seen } from './steps';
import { dateAround, heldBy, textFieldOf } from './values';

const MOST_LEVELS = 8;
const DAYS_OF_A_MONTH = 28;
const DAY = /^\s*(0?[1-9]|[12]\d|3[01])\s*$/;

const isInCalendar = (hit: Element) =>
  DAY.test(hit.textContent ?? '') &&
  [...lineage(hit)]
    .slice(1, MOST_LEVELS)
    .some(
      (at) =>
        [...at.querySelectorAll('*')].filter((day) => !day.childElementCount && DAY.test(day.textContent)).length >=
        DAYS_OF_A_MONTH,
    );

function dateFields(): Element[] {
  const all = (matchesOf('input:not([type=hidden],[aria-hidden=true]),[role=spinbutton]') ?? []).filter(isRendered);
  return [...new Set(all.flatMap((field) => dateAround(field) ?? textFieldOf(field) ?? []))];
}

/** Call at a press. If that is on a calendar's day, gives what to call once its click has been reported. */
export function watchDay(hit: Element): ((action: Action, seen: Seen) => void) | undefined {
  if (!isInCalendar(hit)) return undefined;
  const [day, around] = [Number(hit.textContent), [...lineage(hit)]];
  const before = new Map(dateFields().map((field) => [field, heldBy(field)]));
  return (action, seen) => {
    const { key } = latest;
    afterwards(() => {
      if (latest.key !== key) return true;
      const calendarOf = (field: Element) => around.findLast((at) => !contains(at, field));
      const changed = [...before].filter(([field, held]) => field.isConnected && heldBy(field) !== held);
      const [field, other] = changed.map(([field]) => field).filter((field) => !field.matches('[type=number]'));
      const control = field && other === undefined ? controlFor(field) : undefined;
      if (!field || !control) return false;
      const isInside = ({ element }: Gesture) =>
        !!element && (!isRendered(element) || contains(calendarOf(field) ?? field, element));
      const isOpener = ({ element, on, action }: Gesture) =>
        on?.seen.element === field ||
        (action === 'click' &&
          [...lineage(field)]
            .slice(1, 3)
            .some(
              (near) =>
                contains(near, element ?? null) &&
                near.querySelectorAll('input:not([type=hidden]),select,textarea').length <= 1,
            ));
      // What the person did before they opened the calendar is no part of it, though it may have gone since.
      const run = runOf((gesture) => !gesture.isPick && (isOpener(gesture) || isInside(gesture)), key);
      const since =
        run[run.findLastIndex((gesture, at) => isOpener(gesture) && !(run[at - 1] && isOpener(run[at - 1] as Gesture)))]
          ?.key;
      const sets = { value: heldBy(field), day, isReadonly: field.matches('[readonly]') };
      report(action, seen, { ...namesOf(control.seen), control: control.seen.target, sets, since }, key);
      return true;
    });
  };
}
