// What a panic would lose: who is connected, and which calls await a reply.

import type { Envelope } from './native-port';

interface Connection {
  hello: string;
  /** The latest. Without it, a client that has yet to choose a profile could act in this one. */
  about?: string;
  calls: Set<number>;
}

export class OpenCalls {
  readonly #connections = new Map<number, Connection>();

  received({ conn, message }: Envelope, json: string): void {
    const known = this.#connections.get(conn);
    if (message === 'gone') this.#connections.delete(conn);
    else if (message.call) known?.calls.add(message.call.id);
    else if (message.about && known) known.about = json;
    else if (message.hello || message.host) this.#connections.set(conn, { calls: new Set(), ...known, hello: json });
  }

  answered(conn: number, id: number): void {
    this.#connections.get(conn)?.calls.delete(id);
  }

  clear(): void {
    this.#connections.clear();
  }

  /** The messages that tell a new instance who is connected. */
  introductions(): string[] {
    return [...this.#connections.values()].flatMap(({ hello, about }) => (about ? [hello, about] : [hello]));
  }

  /** An error reply for every open call. */
  fail(cause: string): unknown[] {
    const message = `tabroost crashed and has restarted (${cause}). An action may have run: look at the page before repeating it.`;
    const result = { Err: { code: 'internal_error', message } };
    return [...this.#connections].flatMap(([conn, { calls }]) => {
      const ids = [...calls];
      calls.clear();
      return ids.map((id) => ({ conn, message: { reply: { id, result } } }));
    });
  }
}
