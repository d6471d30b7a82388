// The port to the native host. It lives outside the Wasm instance, so that it outlasts a panic.

import { toJson } from '../page/common/json';

const HOST_NAME = 'com.tabroost.host';
const RETRY_MS = [100, 250, 500, 1000, 2000, 5000];

export interface Envelope {
  conn: number;
  message: 'gone' | { hello?: unknown; host?: unknown; about?: unknown; call?: { id: number } };
}

interface Chunk {
  chunk: string;
  last: boolean;
}

interface Refresh {
  message: 'refresh';
}

const isRefresh = (frame: object): frame is Refresh => 'message' in frame && frame.message === 'refresh';

export interface PortEvents {
  refresh(): void;
  connected(): void;
  message(envelope: Envelope, json: string): void;
  disconnected(): void;
}

export class NativePort {
  #port: chrome.runtime.Port | undefined;
  #chunks: string[] = [];
  #failures = 0;

  constructor(private readonly events: PortEvents) {}

  open(): void {
    if (this.#port) return;
    this.#port = chrome.runtime.connectNative(HOST_NAME);
    this.#port.onMessage.addListener((message) => this.#receive(message));
    this.#port.onDisconnect.addListener(() => this.#closed());
    this.events.connected();
  }

  /** Returns Chrome's complaint if it refuses the message, as it does one over 64 MiB. */
  send(envelope: unknown): string | undefined {
    try {
      this.#port?.postMessage(envelope);
      return undefined;
    } catch (error) {
      return String(error);
    }
  }

  #receive(message: Envelope | Chunk | Refresh): void {
    if (isRefresh(message)) {
      this.events.refresh();
      return;
    }
    this.#failures = 0;
    if (!('chunk' in message)) {
      this.events.message(message, toJson(message));
      return;
    }
    this.#chunks.push(message.chunk);
    if (!message.last) return;
    const json = this.#chunks.splice(0).join('');
    this.events.message(JSON.parse(json), json);
  }

  #closed(): void {
    // Reading the error tells Chrome that it was handled.
    void chrome.runtime.lastError;
    this.#port = undefined;
    this.#chunks = [];
    this.events.disconnected();
    // After the last retry, the alarm takes over.
    const delay = RETRY_MS[this.#failures++];
    if (delay) setTimeout(() => this.open(), delay);
  }
}
