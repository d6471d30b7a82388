// How the dashboard sends the person to a page: to point at something, or with the side panel in one of its flows.

import { Problem } from './kit/call';
import { t } from './kit/i18n';
import type { Target } from './kit/routine';
import { describe, loaded, type Purpose, pick } from './panel/picking';
import { bringToFront, type Flow, openPanel, type Task } from './panel/task';

export interface Pointed {
  /** As a routine's step has it. */
  target: Target;
  /** As a monitor's `selector` and `ignore` take it. */
  selector: string;
  text: string;
}

function addressOf(given = ''): string {
  const text = given.trim();
  const scheme = /^(localhost|127\.|\[::1])/.test(text) ? 'http://' : 'https://';
  const url = URL.parse(/^[a-z][\w+.-]*:(?!\d)/i.test(text) ? text : scheme + text);
  if (url?.protocol.startsWith('http')) return url.href;
  throw new Problem(t('Give the address of a web page, such as example.com.'), 'invalid_param');
}

/** A text that is read is another in each run, so it cannot be known by what it says. */
export function purposeOf(action: string): Purpose {
  if (['read_text', 'copy'].includes(action)) return 'value';
  return ['collect', 'for_each', 'for_each_page', 'read_table'].includes(action) ? 'list' : 'target';
}

const hintFor = (purpose: Purpose) =>
  ({
    target: t('Click what the step should use'),
    value: t('Click the text to keep'),
    list: t('Click one item of the list'),
    region: t('Click the part to watch'),
    ignore: t('Click the part to ignore'),
  })[purpose];

async function tabFor({ tabId, url }: { tabId?: number; url?: string }): Promise<{ id: number; isOwn: boolean }> {
  const open = tabId === undefined ? undefined : await chrome.tabs.get(tabId).catch(() => undefined);
  if (!open && !url) throw new Problem(t('The tab was closed.'), 'target_closed');
  const tab = open ?? (await chrome.tabs.create({ url: addressOf(url) }));
  return { id: tab.id as number, isOwn: !open };
}

/** Null if the person cancels or closes the tab. A tab that this has opened is closed again. */
export async function pointAt(where: { tabId?: number; url?: string }, purpose: Purpose): Promise<Pointed | null> {
  const [home, { id: tabId, isOwn }] = [await chrome.tabs.getCurrent(), await tabFor(where)];
  try {
    await bringToFront(tabId);
    await loaded(tabId);
    const snaps = purpose === 'target';
    for (let hint = hintFor(purpose); ; hint = t('That is not in a list. Click one of several like items')) {
      const handle = await pick({ tabId, hint, snaps, mayPause: true });
      const picked = await (handle && describe(tabId, handle, purpose))?.catch((error) => {
        if (error.code !== 'not_found') throw error;
      });
      if (!handle) return null;
      if (picked) return { target: picked.target, selector: picked.selector, text: picked.text };
    }
  } catch (error) {
    if (await chrome.tabs.get(tabId).catch(() => undefined)) throw error;
    return null;
  } finally {
    if (home?.id) await bringToFront(home.id);
    if (isOwn) chrome.tabs.remove(tabId).catch(() => {});
  }
}

/** A click counts for a few seconds in a page, which is long enough to ask for the window. */
async function start(url: string, task: Omit<Task, 'tabId'>): Promise<void> {
  const windowId = (await chrome.windows.getCurrent()).id as number;
  await openPanel(windowId, async () => ({
    ...task,
    tabId: (await chrome.tabs.create({ url, windowId })).id as number,
  }));
}

const starter = (flow: Flow) => async (url: string) => start(addressOf(url), { flow });

/** Call these in a click's handler. */
export const startRecording: (url: string) => Promise<void> = starter('record');
export const startWatching: (url: string) => Promise<void> = starter('watch');
export const startCollecting: (url: string) => Promise<void> = starter('collect');

/** Resolves once the panel has the task. It asks for the secrets that the earlier steps need, and plays them. */
export const recordFrom = (name: string, step: number): Promise<void> =>
  start('about:blank', { flow: 'record', from: { name, step } });
