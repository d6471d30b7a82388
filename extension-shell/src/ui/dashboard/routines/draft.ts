// The person's unsaved changes to a routine. They outlast a reload of the tab.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import type { Routine } from '../../kit/routine';
import { substitute } from './edits';

export interface Draft {
  routine: Routine;
  isChanged: boolean;
  /** Without a routine, the changes are dropped. */
  set: (routine?: Routine) => void;
}

export function useDraft(saved: Routine): Draft {
  const key = `draft:${saved.name}`;
  const [draft, setDraft] = useState<Routine | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  const set = (routine?: Routine) => {
    sessionStorage.setItem(key, JSON.stringify(routine ?? null));
    setDraft(routine);
  };
  return { routine: draft ?? saved, isChanged: !!draft, set };
}

export const save = (routine: Routine): Promise<unknown> => call('save_routine', { name: routine.name, routine });

export const defaultsOf = ({ params }: Routine): Record<string, string> =>
  Object.fromEntries(params.flatMap((param) => (param.default === undefined ? [] : [[param.name, param.default]])));

/** The last address that the routine opens before its top-level step `before`, where pointing can start. */
export function addressOf(routine: Routine, before: number): string | undefined {
  const defaults = defaultsOf(routine);
  const urls = routine.steps.map(({ url }) => url && substitute(url, (name) => defaults[name]));
  const isWhole = (url?: string) => !!url && !url.includes('{{');
  return urls.slice(0, before).findLast(isWhole) ?? urls.find(isWhole);
}
