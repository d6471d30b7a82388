// The extension APIs by name, with JSON in and out.

import { toJson } from '../page/common/json';

type Namespace = Record<string, unknown>;

/** The object that holds a dotted path's last part, and that part. Undefined where a permission is missing. */
function lookUp(path: string): [Namespace | undefined, unknown] {
  const parts = path.split('.');
  const name = parts.pop() as string;
  const owner = parts.reduce<Namespace | undefined>(
    (at, part) => at?.[part] as Namespace,
    chrome as unknown as Namespace,
  );
  return [owner, owner?.[name]];
}

export async function callChrome(path: string, args: unknown[]): Promise<string> {
  const [owner, method] = lookUp(path);
  if (typeof method !== 'function') throw new Error(`chrome.${path} is not available`);
  // Lets a reply go out ahead of the calls that only tidy up after it. What a reply relies on having been stored stays ahead.
  if (!path.startsWith('storage.')) await undefined;
  return toJson(await method.apply(owner, args));
}

export function listenToChrome(path: string, listener: (json: string) => void): void {
  const event = lookUp(path)[1] as chrome.events.Event<(...args: unknown[]) => void> | undefined;
  event?.addListener((...args) => listener(toJson(args)));
}
