// The routine that is being recorded. The core holds it, so the panel can be closed and the worker can stop.

import { useEffect, useState } from 'preact/hooks';
import type { Param, Step } from '../kit/routine';
import { ask } from './picking';

export interface Draft {
  status: 'recording' | 'paused' | 'ended';
  /** Each with the parameters that it is the first to use, and with the text that it would keep now. */
  steps: { step: Step; params: (Param & { isFixed: boolean })[]; isEarlier: boolean; text: string | null }[];
  warnings: string[];
  /** Why no routine can be made of it as it is. */
  problem: string | null;
  tabs: number[];
  /** Whether the person has done anything yet. */
  hasSteps: boolean;
  wasCutOff: boolean;
  /** The routine that it is a new version of. */
  replaces: string | null;
}

const RETRY_MS = 1000;

export interface Drafting {
  /** Undefined until it is known, and null if nothing is being recorded. */
  draft?: Draft | null;
  error?: unknown;
  reload(): Promise<void>;
}

export function useDraft(): Drafting {
  const [[state, setState], [loads]] = [useState<Omit<Drafting, 'reload'>>({}), useState({ count: 0, text: '' })];
  const load = async (waits: boolean) => {
    const own = waits ? loads.count : ++loads.count;
    const draft = await ask<Draft | null>('recording.view', { waits });
    // One that was asked for since is newer.
    if (own !== loads.count || JSON.stringify(draft) === loads.text) return;
    loads.text = JSON.stringify(draft);
    setState({ draft });
  };
  const onError = (error: unknown) => {
    loads.text = '';
    setState(({ draft }) => ({ draft: draft ?? null, error }));
  };
  const follows = !!state.draft || !!state.error;
  useEffect(() => {
    let isOver = false;
    const follow = async () => {
      await load(false).catch(onError);
      while (follows && !isOver)
        await load(true).catch((error) => {
          onError(error);
          return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        });
    };
    follow();
    return () => {
      isOver = true;
    };
  }, [follows]);
  return { ...state, reload: () => load(false).catch(onError) };
}
