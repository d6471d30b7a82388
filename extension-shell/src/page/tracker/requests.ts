// Follows work whose end is a promise or an event: requests, storage and files.

import {
  type Cause,
  causeNow,
  currentAction,
  enter,
  hold,
  noteRequest,
  owners,
  release,
  repeats,
  type Task,
} from './causes';
import { attempt, epochNow, getPrototypeOf, type Loose, listen, now, ownKeys, promisePrototype, wrap } from './natives';

/** What asking for the same URL again counts for in its chain, so that a poller ends. */
const REPEAT_MS = 400;
/** One message often answers several questions, so the others get this long, or twice what that one took. */
const OTHER_ANSWERS_MS = 300;

/** Only native `await` is used: a patched `then`, such as zone.js has, can hang or lose the cause. */
function carry(promise: Loose, task: Task | undefined): unknown {
  const carried = (async () => {
    try {
      return await promise;
    } finally {
      // The page's own continuation runs within the turns for which this cause stays current.
      if (currentAction()) enter(task?.cause ?? null);
      attempt(() => release(task));
    }
  })();
  if (getPrototypeOf(promise) === promisePrototype && !ownKeys(promise).some((key) => typeof key === 'string')) {
    return carried;
  }
  // A promise of the page's own making may have more to it than its result.
  (async () => {
    try {
      await carried;
    } catch {}
  })();
  return promise;
}

function holdRequest(method: unknown, address: unknown, askedAt: number): Task | undefined {
  const cause = causeNow();
  const plain = typeof address === 'string' || address instanceof URL;
  const url = plain && currentAction() ? URL.parse(address, document.baseURI) : null;
  if (!url) return undefined;
  url.hash = '';
  noteRequest(cause, url.href, askedAt);
  if (!cause) return undefined;
  const step = url.origin + url.pathname;
  const waited = cause.waited + (repeats(cause, url.href) ? REPEAT_MS : 0);
  const next: Cause = { origin: cause.origin, waited, step: url.href, before: cause };
  const label = `${typeof method === 'string' ? method.toUpperCase() : 'GET'} ${url.origin === origin ? url.pathname : step}`;
  return hold(next, label, waited <= cause.origin.action.limits.chainMs);
}

function followPromises(owner: Loose, names: string[], label: string): void {
  for (const name of names) {
    wrap(owner, name, (call) => {
      const result = call();
      const cause = causeNow();
      return cause && typeof result?.then === 'function' ? carry(result, hold(cause, label)) : result;
    });
  }
}

const waiting = new WeakMap<EventTarget, Task[]>();

/** Ends the oldest task of `target` at each of these events, which continue its cause. */
export function untilEvent(target: EventTarget, types: string[], task: Task | undefined, isEnd = () => true): void {
  owners.set(target, task?.cause ?? null);
  if (!task) return;
  if (!waiting.has(target)) {
    waiting.set(target, []);
    for (const type of types) {
      listen(target, type, (event) => {
        const queue = waiting.get(target)?.filter((other) => currentAction()?.tasks.has(other)) ?? [];
        if (queue[0]) enter(queue[0].cause, event.timeStamp);
        if (isEnd()) {
          const answered = queue.shift();
          release(answered);
          const patience = Math.max(OTHER_ANSWERS_MS, 2 * (now() - (answered?.since ?? 0)));
          for (const other of queue) if (other.until) other.until = Math.min(other.until, now() + patience);
        }
        waiting.set(target, queue);
      });
    }
  }
  waiting.get(target)?.push(task);
}

function holdNow(label: string): Task | undefined {
  const cause = causeNow();
  return cause ? hold(cause, label) : undefined;
}

function followNetwork(): void {
  wrap(window, 'fetch', (call, [input, init]) => {
    // The core looks for a request that left after this, and the page may stall once it has.
    const askedAt = epochNow();
    const promise = call();
    if (typeof promise?.then !== 'function') return promise;
    const request = input instanceof Request ? input : undefined;
    // Background requests are carried too, so that what follows them is known not to be an action's.
    return carry(
      promise,
      currentAction() && holdRequest(init?.method ?? request?.method, request?.url ?? input, askedAt),
    );
  });
  const readers = ['json', 'text', 'blob', 'bytes', 'arrayBuffer', 'formData'];
  followPromises(Response.prototype, readers, 'response body');
  followPromises(ReadableStreamDefaultReader.prototype, ['read'], 'response stream');

  const opened = new WeakMap<XMLHttpRequest, Loose[]>();
  wrap(XMLHttpRequest.prototype, 'open', (call, args, xhr) => {
    const result = call();
    opened.set(xhr, args);
    return result;
  });
  wrap(XMLHttpRequest.prototype, 'send', (call, _, xhr) => {
    const [method, url] = opened.get(xhr) ?? [];
    const task = holdRequest(method, url, epochNow());
    try {
      return call();
    } finally {
      if (xhr?.readyState === XMLHttpRequest.OPENED) untilEvent(xhr, ['loadend'], task);
      else release(task);
    }
  });
}

export function after(owner: Loose, names: string[], then: (self: Loose, result: Loose, args: Loose[]) => void): void {
  for (const name of names) {
    wrap(owner, name, (call, args, self) => {
      const result = call();
      if (currentAction()) then(self, result, args);
      return result;
    });
  }
}

function followStorage(): void {
  after(IDBFactory.prototype, ['open', 'deleteDatabase'], (_, request) => {
    untilEvent(request, ['success', 'error', 'blocked'], holdNow('IndexedDB'));
  });
  after(IDBDatabase.prototype, ['transaction'], (_, transaction) => {
    untilEvent(transaction, ['complete', 'abort'], holdNow('IndexedDB'));
  });
  const reads = ['get', 'getKey', 'getAll', 'getAllKeys', 'count', 'openCursor', 'openKeyCursor'];
  const own = (_: unknown, request: IDBRequest) => owners.set(request, causeNow());
  after(IDBObjectStore.prototype, [...reads, 'put', 'add', 'delete', 'clear'], own);
  after(IDBIndex.prototype, reads, own);
  after(FileReader.prototype, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], (reader) => {
    untilEvent(reader, ['loadend'], holdNow('file read'));
  });
  followPromises(Blob.prototype, ['text', 'bytes', 'arrayBuffer'], 'file read');
  followPromises(globalThis.CacheStorage?.prototype, ['open', 'match', 'has', 'keys', 'delete'], 'cache');
  followPromises(globalThis.Cache?.prototype, ['match', 'matchAll', 'put', 'add', 'addAll', 'keys', 'delete'], 'cache');
}

export function followRequests(): void {
  followNetwork();
  followStorage();
  const crypto = [
    'digest',
    'encrypt',
    'decrypt',
    'sign',
    'verify',
    'importKey',
    'deriveKey',
    'deriveBits',
    'generateKey',
  ];
  followPromises(globalThis.SubtleCrypto?.prototype, crypto, 'cryptography');
  followPromises(globalThis.Clipboard?.prototype, ['writeText', 'write'], 'clipboard');
  followPromises((globalThis as Loose).Scheduler?.prototype, ['postTask', 'yield'], 'scheduled task');
  after(Document.prototype, ['startViewTransition'], (_, transition) => {
    const task = holdNow('view transition');
    if (task) carry(transition.updateCallbackDone, task);
  });
}
