// Commands, from one of the extension's own pages. They go through the same dispatcher as a client's.

import { useEffect, useRef, useState } from 'preact/hooks';

export class Problem extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

export async function call<Result>(command: string, args: object = {}): Promise<Result> {
  const reply = await chrome.runtime.sendMessage({ command, args });
  if (reply.error) throw new Problem(reply.error.message, reply.error.code);
  return reply.result;
}

/** Has every `useData` load again. */
export const refresh = (): void => void dispatchEvent(new Event('stale'));

export interface Data<Value> {
  /** Undefined until the first load has ended. It stays if a later one fails. */
  value?: Value;
  error?: Error;
}

/** Loads now, after each of the person's requests, and every `everyMs` while the page is in sight. */
export function useData<Value>(load: () => Promise<Value>, keys: unknown[] = [], everyMs = 3000): Data<Value> {
  const key = JSON.stringify(keys);
  const [data, setData] = useState<Data<Value> & { key?: string }>({});
  useEffect(() => {
    let [isOver, isLoading, isStale, last] = [false, false, false, ''];
    // One at a time, so that an older state cannot be shown after a newer one.
    const again = async () => {
      isStale = true;
      if (isLoading) return;
      for (isLoading = true; isStale && !isOver; ) {
        isStale = false;
        try {
          const value = await load();
          const text = JSON.stringify(value);
          if (!isOver && text !== last) setData({ key, value });
          last = text;
        } catch (error) {
          last = '';
          if (!isOver)
            setData((old) => ({ key, value: old.key === key ? old.value : undefined, error: error as Error }));
        }
      }
      isLoading = false;
    };
    const ifSeen = () => document.hidden || again();
    const timer = everyMs > 0 ? setInterval(ifSeen, everyMs) : undefined;
    addEventListener('stale', again);
    document.addEventListener('visibilitychange', ifSeen);
    again();
    return () => {
      isOver = true;
      clearInterval(timer);
      removeEventListener('stale', again);
      document.removeEventListener('visibilitychange', ifSeen);
    };
  }, [key]);
  return data.key === key ? data : {};
}

/** Keeps the last value in sight while that for other keys loads. */
export function useLatest<Value>(data: Data<Value>): Data<Value> {
  const latest = useRef(data.value);
  latest.current = data.value ?? latest.current;
  return { ...data, value: latest.current };
}
