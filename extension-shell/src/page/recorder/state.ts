// The page's state around each step.

import { focusedElement } from '../collector/dom';
import { walk } from '../collector/walk';
import { locatorsOf } from '../identity/locators';
import { glimpse } from '../identity/sighting';
import { send } from './outbox';
import { hintsOf, type Seen } from './steps';
import { heldBy } from './values';

const MOST_KEYS = 200;
const MOST_FIELDS = 100;
const MAX_VALUE = 4096;

export const stateOptions = { logsState: true, isPaused: false };
const waiting = new Map<string, ReturnType<typeof setTimeout>>();

function entriesOf(name: 'localStorage' | 'sessionStorage'): [string, string][] {
  try {
    const entries = Object.entries<string>(window[name]).slice(0, MOST_KEYS);
    return entries.map(([key, value]) => [key, value.slice(0, MAX_VALUE)]);
  } catch {
    return []; // a sandboxed frame has none
  }
}

function fieldState(field: HTMLInputElement) {
  const value = /^(checkbox|radio)$/.test(field.type) ? String(field.checked) : heldBy(field);
  const key = field.id || field.name || locatorsOf(field).css || field.localName;
  return { key, type: field.type, value: value.slice(0, MAX_VALUE), hints: hintsOf(field) };
}

export function pageState() {
  const focused = focusedElement();
  const fields = [...document.querySelectorAll<HTMLInputElement>('input,select,textarea')];
  const isFocused = focused && focused !== document.body;
  if (isFocused) walk(false, null);
  return {
    url: document.URL,
    title: document.title,
    localStorage: entriesOf('localStorage'),
    sessionStorage: entriesOf('sessionStorage'),
    fields: fields.slice(0, MOST_FIELDS).map(fieldState),
    focused: isFocused ? glimpse(focused) : null,
    scroll: { x: Math.round(scrollX), y: Math.round(scrollY) },
  };
}

/** Of several with the same reason within `afterMs`, only the last is logged. */
export function logState(reason: string, seen?: Seen, afterMs = 0): void {
  const log = () => {
    if (!stateOptions.logsState) return;
    send('state', { ...pageState(), reason, subject: seen?.glimpse, tag: seen?.element.localName });
  };
  clearTimeout(waiting.get(reason));
  if (afterMs) waiting.set(reason, setTimeout(log, afterMs));
  else log();
}
