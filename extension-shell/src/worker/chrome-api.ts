// The extension APIs by name, with JSON in and out.

import { toJson } from '../page/common/json';
import { type FrameTask, withForeignFrames } from '../page/foreign-frames';
import type { PdfAnswer } from '../sandbox/pdf';
import { makeGif } from './gif';
import { markPicture, shrinkPicture, tilesOf } from './pictures';
import { spareRoute } from './spare-route';
import { postJson } from './webhook';

type Namespace = Record<string, unknown>;

let opening: Promise<void> | undefined;

/** Chrome allows one such page, and refuses a second call while the first is under way. */
function openOffscreen(): Promise<void> {
  const open = async () => {
    const page = { url: 'sandbox/offscreen.html', justification: 'Runs scripts, and reads PDFs.' };
    if (!(await chrome.offscreen.hasDocument()))
      await chrome.offscreen.createDocument({ ...page, reasons: ['WORKERS'] });
  };
  opening ??= open().finally(() => {
    opening = undefined;
  });
  return opening;
}

/** Calls that take a function, which JSON cannot carry, or several steps. */
const shell = {
  spareRoute,
  makeGif,
  markPicture,
  shrinkPicture,
  tilesOf,
  postJson,
  openOffscreen,
  async readPdf(pdf: string): Promise<PdfAnswer> {
    await openOffscreen();
    return chrome.runtime.sendMessage({ pdf });
  },
  async foreignFrames(tabId: number, task: FrameTask): Promise<boolean> {
    const target = { tabId, allFrames: true };
    const injection = { target, func: withForeignFrames, args: [task] as [FrameTask], injectImmediately: true };
    return (await chrome.scripting.executeScript(injection)).some(({ result }) => result);
  },
};

/** The object that holds a dotted path's last part, and that part. Undefined where a permission is missing. */
function lookUp(path: string): [Namespace | undefined, unknown] {
  const parts = path.split('.');
  const name = parts.pop() as string;
  const owner = parts.reduce<Namespace | undefined>(
    (at, part) => at?.[part] as Namespace,
    (parts[0] === 'shell' ? { shell } : chrome) as Namespace,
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
