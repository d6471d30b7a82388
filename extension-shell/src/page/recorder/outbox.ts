// Messages to the core. Each is kept until the core has stored it, as the worker may stop at any time.

import type { RecorderMessage } from '../../generated/page-types';
import { toJson, wellFormed } from '../common/json';
import { Moment } from '../identity/moments';

const MOST_KEPT = 2000;
const token = crypto.getRandomValues(new Uint32Array(2)).join('-');

let unacknowledged: { number: number; message: object }[] = [];
/** The records that the core got last. */
let sent: Moment | undefined;
let last = 0;
let keys = 0;
let spareRoute = '';

/** The debugger puts it into our world in every document of a tab that is being recorded. */
export const binding = () => (globalThis as { tabroostRecord?: (json: string) => void }).tabroostRecord;

/** A name for a step that no other document gives. */
export const newKey = () => `${token}:${++keys}`;

type Kind = Exclude<keyof RecorderMessage, 'document' | 'number' | 'oldest' | 'at'>;

type Facts<Of extends Kind> = Of extends 'step' ? object : NonNullable<RecorderMessage[Of]>;

export function send<Of extends Kind>(kind: Of, facts: Facts<Of>): void {
  const number = ++last;
  const message = { document: token, number, at: Date.now(), [kind]: facts };
  unacknowledged.push({ number, message });
  if (unacknowledged.length > MOST_KEPT) unacknowledged.shift();
  binding()?.(spell(message));
}

/** With the number of the oldest message that is kept, so that a new worker can tell what it has missed. */
function spell(message: object): string {
  const replacer = (_: string, value: unknown) => {
    if (!(value instanceof Moment)) return value;
    const records = value.since(sent);
    sent = value;
    return records;
  };
  return wellFormed(JSON.stringify({ oldest: unacknowledged[0]?.number, ...message }, replacer));
}

/** For a worker that knows nothing of this document. */
function spellAll(): string[] {
  sent = undefined;
  return unacknowledged.map(({ message }) => spell(message));
}

/** Takes the name of the event that a content script passes on to the worker. */
export function useSpareRoute(name: string): void {
  spareRoute = name;
}

/** For a page that is being left, and cannot tell whether the debugger is there. */
export function resendByBothRoutes(): void {
  const detail = spellAll();
  for (const json of detail) binding()?.(json);
  if (spareRoute && detail.length) dispatchEvent(new CustomEvent(spareRoute, { detail: toJson(detail) }));
}

export function resend(): void {
  for (const json of spellAll()) binding()?.(json);
}

/** Takes the last number that was stored, by document. */
export function acknowledge(stored: Record<string, number>): void {
  unacknowledged = unacknowledged.filter(({ number }) => number > (stored[token] ?? 0));
}

export function forget(): void {
  unacknowledged = [];
  sent = undefined;
}
