// Reports what is done in this document while its tab is being recorded. The collector holds it, as it needs the
// closed shadow roots that the collector has learnt of.

import { isForPicker } from '../pointing/picker';
import { copyListeners } from './copies';
import { keyListeners, noteTouch, onInput } from './fields';
import { agentActs, conclude } from './follow';
import { forgetGestures, lookNow } from './gestures';
import { markRest } from './hover';
import { clearTheWay, hideIndicator, isOnIndicator, showIndicator, showPause } from './indicator';
import { acknowledge, binding, forget, newKey, resend, resendByBothRoutes, send, useSpareRoute } from './outbox';
import { pointerListeners } from './pointer';
import { logState, pageState, stateOptions } from './state';
import { latest } from './steps';

export { agentGoesOn, setAgentActs, setLimits } from './follow';

const CONFIRM_MS = 10_000;

let listening: AbortController | undefined;
let hasStarted = false;
let unconfirmed: ReturnType<typeof setTimeout> | undefined;

function listen(): void {
  // This may be another recording, which knows nothing of the latest step.
  latest.seen = undefined;
  forgetGestures();
  listening?.abort();
  listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const on = (type: string, listener: (event: never) => void, evenUntrusted = false) => {
    const hear = (event: Event) => {
      // The agent gives an editor its text by a paste event of our own.
      if (!event.isTrusted && !evenUntrusted && !(type === 'paste' && agentActs())) return;
      if (isForPicker(event)) return;
      if (!isOnIndicator(event)) return listener(event as never);
      event.stopImmediatePropagation();
      if (/^(pointer|mouse)(over|move)$/.test(type)) clearTheWay();
      if (type !== 'click') return;
      send('stop', {});
      hideIndicator();
    };
    addEventListener(type, hear, options);
  };
  for (const type of ['pointerdown', 'keydown', 'beforeunload']) on(type, lookNow);
  for (const [type, listener] of Object.entries({ ...pointerListeners, ...keyListeners, ...copyListeners }))
    on(type, listener);
  for (const type of ['pointerdown', 'keydown', 'keyup', 'beforeinput']) on(type, noteTouch);
  on('input', onInput, true);
  on('submit', () => {
    logState('before-submit');
    logState('after-submit', undefined, 300);
  });
  on('beforeunload', () => {
    conclude();
    resendByBothRoutes();
  });
  on('pagehide', () => {
    pause();
    addEventListener('pageshow', listenUntilTold, { capture: true, once: true });
  });
  on('popstate', () => logState('popstate'));
  on('DOMContentLoaded', arrive);
  on('pageshow', () => {
    markRest();
    logState('pageshow');
  });
  // Going back is a step only if the page did not do it itself.
  const onNavigate = (event: Event) => {
    const { navigationType, userInitiated } = event as Event & { navigationType: string; userInitiated: boolean };
    if (navigationType === 'traverse' && !userInitiated) send('traverse', {});
  };
  (window as { navigation?: EventTarget }).navigation?.addEventListener('navigate', onNavigate, options);
}

/** Back from the browser's cache, a page can be used before the core says whether the recording is still on. */
function listenUntilTold(): void {
  if (listening) return;
  listen();
  markRest();
  unconfirmed = setTimeout(stopRecording, CONFIRM_MS);
}

function arrive(): void {
  showIndicator();
  markRest();
  if (!hasStarted) logState('init');
  hasStarted = true;
}

function record(options = stateOptions): void {
  Object.assign(stateOptions, options);
  if (!listening || unconfirmed) {
    if (!listening) listen();
    if (document.readyState !== 'loading') arrive();
  }
  clearTimeout(unconfirmed);
  unconfirmed = undefined;
  showPause(options.isPaused);
  resend();
}

/** For a new document, and for one whose content was replaced. */
export function resumeRecording(): void {
  if (!binding() || (hasStarted && !listening)) return;
  listen();
  if (document.readyState !== 'loading') arrive();
}

function pause(): void {
  clearTimeout(unconfirmed);
  unconfirmed = undefined;
  conclude();
  listening?.abort();
  listening = undefined;
  hasStarted = true;
  hideIndicator();
}

function stopRecording(): void {
  pause();
  stateOptions.logsState = false;
  forget();
}

function concludeStep(): void {
  lookNow();
  conclude();
}

function breakStep(): void {
  concludeStep();
  Object.assign(latest, { key: newKey(), action: '', seen: undefined });
  forgetGestures();
}

export const recorderMethods = {
  record,
  acknowledge,
  pageState,
  stopRecording,
  useSpareRoute,
  concludeStep,
  breakStep,
};
