// Requests and messages that go out from the page, with its cookies.

import type { Collector } from '../collector/main';

declare const tabroost: Collector;

const MOST_CHARS = 20_000_000;

export async function replay(url: string, init: RequestInit) {
  const started = performance.now();
  try {
    const response = await fetch(url, { ...init, credentials: 'include', cache: 'no-store' });
    const { status, statusText, headers } = response;
    const body = (await response.text()).slice(0, MOST_CHARS).toWellFormed();
    const duration = Math.round(performance.now() - started);
    return { status, statusText, headers: Object.fromEntries(headers), body, bodyTruncated: false, duration };
  } catch (error) {
    return { failed: (error as Error).message };
  }
}

/** Answers as the protocol's `Network.loadNetworkResource` does, with a kept blob in place of the stream. */
export async function load(url: string, headers: [string, string][]) {
  try {
    const response = await fetch(url, { headers, credentials: 'include' });
    const head = {
      success: response.ok,
      httpStatusCode: response.status,
      headers: Object.fromEntries(response.headers),
    };
    return response.ok ? { ...head, blob: tabroost.keep(await response.blob()) } : head;
  } catch (error) {
    return { success: false, netErrorName: (error as Error).message };
  }
}

/** The text in gzipped or UTF-16 bytes, as far as it can be read. */
export async function unpack(base64: string, most: number) {
  const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  if (bytes[0] !== 0x1f)
    return { text: new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-16be').decode(bytes), cut: false };
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream('gzip'))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let text = '';
  while (text.length <= most) {
    const chunk = await reader.read().catch(() => undefined);
    if (chunk?.done) return { text, cut: false };
    if (!chunk) break;
    text += chunk.value;
  }
  return { text, cut: true };
}

/** A request that changes nothing, only for the debugger to see the connection. */
export async function knock(): Promise<void> {
  await fetch(`${origin}/favicon.ico`, { method: 'HEAD', cache: 'no-store', credentials: 'omit' }).catch(() => {});
}

interface Order {
  whole: string | null;
  part: string | null;
  data: string;
  binary: boolean;
}

/** Runs in the page's world. Returns the addresses of the sockets that fit, and sends only if that is one. */
export function sendOn(objects: WebSocket[], { whole, part, data, binary }: Order): string[] {
  const fits = (socket: WebSocket) => {
    try {
      return (
        socket.readyState === WebSocket.OPEN && socket.url.includes(part ?? '') && socket.url === (whole ?? socket.url)
      );
    } catch {
      // The prototype of a subclass.
      return false;
    }
  };
  const sockets = objects.filter(fits);
  if (sockets.length === 1) sockets[0]?.send(binary ? Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)) : data);
  return sockets.map(({ url }) => url);
}
