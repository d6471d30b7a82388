// The latest steps of this document, so that a value can name the gestures that led to it.

import type { Seen } from './steps';

const MOST_KEPT = 200;
/** A page shows what it made of a gesture at once, after a frame, or when a list has faded. */
const LOOKS_MS = [30, 120, 400];

/** A control that a person works, as it was before they began. */
export interface Control {
  seen: Seen;
  /** The options of other lists, which were showing then. */
  others: Set<number>;
  /** The option that was picked in it last. */
  picked?: string;
}

export interface Gesture {
  key: string;
  action: string;
  element?: Element;
  on?: Control;
  isPick?: boolean;
}

let gestures: Gesture[] = [];

export function noteGesture(gesture: Gesture): void {
  if (gestures.at(-1)?.key === gesture.key) gestures.pop();
  gestures = [...gestures.slice(-MOST_KEPT), gesture];
}

export const lastGesture = () => gestures.at(-1);

/** The unbroken run of gestures that pass `test`, up to now or to just before the step `until`. Hovers do not break it. */
export function runOf(test: (gesture: Gesture) => boolean, until?: string): Gesture[] {
  const earlier = gestures.filter(({ key, action }) => key !== until && action !== 'hover');
  return earlier.slice(earlier.findLastIndex((gesture) => !test(gesture)) + 1);
}

let looks: (() => boolean)[] = [];

/** Looks a few times at what the page has made of a gesture, until `look` is content or the next gesture begins. */
export function afterwards(look: () => boolean): void {
  looks.push(look);
  const again = (isLast: boolean) => {
    if (looks.includes(look) && (look() || isLast)) looks = looks.filter((other) => other !== look);
  };
  for (const ms of LOOKS_MS) setTimeout(again, ms, ms === LOOKS_MS.at(-1));
}

export function lookNow(): void {
  while (looks.length) looks.shift()?.();
}

export function forgetGestures(): void {
  [gestures, looks] = [[], []];
}
