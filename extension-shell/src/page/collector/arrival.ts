// Holds the core's calls until input that it sent before them has been handled. Input takes another way into the page, so
// the core would otherwise need a round trip to keep the order.

import { firstOf } from './waiting';

/** The core gives up far sooner, unless its worker has been stopped. */
const PATIENCE_MS = 3000;

/** The last events of the gestures since the guard was armed. */
let ends = 0;
let check = () => {};
let giveUp = () => {};
let arrival: Promise<void> | undefined;

export function forgetGestures(): void {
  ends = 0;
}

export function noteGesture({ type }: Event): void {
  if (type === 'pointerup' || type === 'beforeinput') ends += 1;
  check();
}

/** What a call has to wait for, if anything. */
export const inputOnItsWay = () => arrival;

/** Until so many releases of a button, or insertions of text, have been handled. */
export function awaitInput(gestures: number): Promise<void> {
  const handled = async () => {
    if (ends >= gestures) return;
    await firstOf(PATIENCE_MS, (wake) => {
      [check, giveUp] = [() => ends >= gestures && wake(), wake];
      return () => {
        check = giveUp = () => {};
      };
    });
    // The page's own listeners come after ours. Any lesser task would have to wait for a paint.
    await scheduler.postTask(() => {}, { priority: 'user-blocking' });
  };
  arrival = handled().finally(() => {
    arrival = undefined;
  });
  return arrival;
}

/** For input that Chrome is done with, and that was not seen. */
export const stopAwaitingInput = () => giveUp();
