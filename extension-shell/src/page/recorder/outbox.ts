// Messages to the core. Each is kept until the core has stored it, as the worker may stop at any time.

import type { RecorderMessage } from '../../generated/page-types';
import { toJson } from '../common/json';

const MOST_KEPT = 2000;
const token = crypto.getRandomValues(new Uint32Array(2)).join('-');

let unacknowledged: { number: number; json: string }[] = [];
let last = 0;
let keys = 0;
let spareRoute = '';

/** The debugger puts it into our world in every document of a tab that is being recorded. */
export const binding = () => (globalThis as { tabroostRecord?: (json: string) => void }).tabroostRecord;

/** A name for a step that no other document gives. */
export const newKey = () => `${token}:${++keys}`;

type Kind = Exclude<keyof RecorderMessage, 'document' | 'number' | 'oldest' | 'at'>;

export function send<Of extends Kind>(kind: Of, facts: NonNullable<RecorderMessage[Of]>): void {
  const number = ++last;
  const json = toJson({ document: token, number, at: Date.now(), [kind]: facts });
  unacknowledged.push({ number, json });
  if (unacknowledged.length > MOST_KEPT) unacknowledged.shift();
  post(json);
}

/** With the number of the oldest message that is kept, so that a new worker can tell what it has missed. */
const withOldest = (json: string) => `{"oldest":${unacknowledged[0]?.number},${json.slice(1)}`;

function post(json: string): void {
  binding()?.(withOldest(json));
}

/** Takes the name of the event that a content script passes on to the worker. */
export function useSpareRoute(name: string): void {
  spareRoute = name;
}

/** For a page that is being left, and cannot tell whether the debugger is there. */
export function resendByBothRoutes(): void {
  resend();
  const detail = unacknowledged.map(({ json }) => withOldest(json));
  if (spareRoute && detail.length) dispatchEvent(new CustomEvent(spareRoute, { detail: toJson(detail) }));
}

export function resend(): void {
  for (const { json } of unacknowledged) post(json);
}

/** Takes the last number that was stored, by document. */
export function acknowledge(stored: Record<string, number>): void {
  unacknowledged = unacknowledged.filter(({ number }) => number > (stored[token] ?? 0));
}

export function forget(): void {
  unacknowledged = [];
}
