// Answers in place of a core that could not start, so that callers and `doctor` learn why.

import type { Envelope } from './native-port';

/** The native host's own connection. */
export const HOST = 0;

export function startFailure(cause: string): object {
  const advice = 'Reload it at chrome://extensions. If that does not help, run `tabroost init`, and report the cause.';
  return { code: 'internal_error', message: `The extension could not start (${cause}). ${advice}` };
}

export function welcome(conn: number, build: string): object {
  return { conn, message: { welcome: { version: chrome.runtime.getManifest().version, build } } };
}

export function answersTo({ conn, message }: Envelope, cause: string, build: string): object[] {
  if (message === 'gone') return [];
  if (message.hello) return [welcome(conn, build)];
  if (!message.call) return [];
  return [{ conn, message: { reply: { id: message.call.id, result: { Err: startFailure(cause) } } } }];
}
