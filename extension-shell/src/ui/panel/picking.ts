// Runs the picker in a tab. It stays only while these calls keep coming, so closing the page that asked ends it.

import { call, Problem } from '../kit/call';
import { t } from '../kit/i18n';
import type { Target } from '../kit/routine';

/** `value` is for a text that changes, and is known by its place. */
export type Purpose = 'target' | 'value' | 'list' | 'region' | 'ignore';

/** An element, in the document that has this token. */
export interface Handle {
  token: string;
  id: number;
}

export interface Picked extends Handle {
  url: string;
  target: Target;
  text: string;
  /** The sturdiest first. */
  selectors: string[];
  selector: string;
  wider: number | null;
  narrower: number | null;
}

type Round = { status: 'waiting'; isPaused: boolean } | { status: 'cancelled' } | { status: 'picked'; handle: Handle };

const RETRIES = 10;
const RETRY_MS = 200;

/** For what does no harm if it is asked twice. The worker may stop before it has answered. */
export async function ask<Result>(request: string, args: object = {}): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await call<Result>(`pointing.${request}`, args);
    } catch (error) {
      if (error instanceof Problem || tries === RETRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export interface Asking {
  tabId: number;
  /** What to point at. */
  hint: string;
  /** Highlight what a step would be on. */
  snaps?: boolean;
  /** The person may use the page first. */
  mayPause?: boolean;
  signal?: AbortSignal;
}

/** Null if the person cancels. */
export async function pick({ tabId, hint, snaps, mayPause, signal }: Asking): Promise<Handle | null> {
  const id = crypto.randomUUID();
  const words = {
    ask: hint,
    keys: t('↑ wider · ↓ narrower · ← → next · type to find · Enter picks · Esc cancels'),
    cancel: t('Cancel'),
    pause: mayPause ? t('Use the page first (F2)') : '',
    paused: t('Go to where you want to point.'),
    resume: t('Point now (F2)'),
  };
  const end = () => ask('end', { tabId, id }).catch(() => {});
  signal?.addEventListener('abort', end);
  let round: Round = { status: 'waiting', isPaused: false };
  try {
    while (round.status === 'waiting' && !signal?.aborted) {
      const isPaused: boolean = round.isPaused;
      round = await ask<Round>('pick', { tabId, id, words, snaps, isPaused }).catch(async (error) => {
        // On the way to another page, the tab may show an error page for a while.
        if (error.code !== 'restricted_page' || !isPaused) throw error;
        await new Promise((resolve) => setTimeout(resolve, 1000));
        return { status: 'waiting', isPaused };
      });
    }
  } finally {
    await end();
  }
  return round.status === 'picked' && !signal?.aborted ? round.handle : null;
}

export const describe = <More = object>(tabId: number, { token, id }: Handle, purpose: Purpose) =>
  ask<Picked & More>('describe', { tabId, handle: { token, id }, purpose });

/** Resolves once the tab has a page to show, or has given up on it. */
export function loaded(tabId: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const events = [chrome.tabs.onUpdated, chrome.tabs.onRemoved];
    const look = async () => {
      const tab = await chrome.tabs.get(tabId).catch(() => undefined);
      if (tab && tab.status !== 'complete' && (tab.pendingUrl || !tab.url)) return;
      for (const event of events) event.removeListener(look);
      if (tab) resolve();
      else reject(new Problem(t('The tab was closed.'), 'target_closed'));
    };
    for (const event of events) event.addListener(look);
    look();
  });
}
