// A site's storage and service workers. The debugger's domains for them are closed to extensions.

import type { StorageFunctions } from '../../generated/page-types';
import { toJson } from '../common/json';
import { plain } from '../common/plain';

/** How long a page gets to close a database that is being deleted. */
const BLOCKED_MS = 1000;

const area = (kind: string) => (kind === 'session' ? sessionStorage : localStorage);
const notFound = (what: string, name: string, known: Iterable<string>) =>
  new DOMException(`There is no ${what} ${toJson(name)}, only ${toJson([...known])}`, 'NotFoundError');

const done = <Result>(request: IDBRequest<Result>) =>
  new Promise<Result>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Opening one that is not there would create it. */
async function existing(name: string): Promise<string> {
  const names = (await indexedDB.databases()).map((database) => database.name ?? '');
  if (!names.includes(name)) throw notFound('database', name, names);
  return name;
}

async function inDatabase<Result>(name: string, work: (database: IDBDatabase) => Result): Promise<Awaited<Result>> {
  const database = await done(indexedDB.open(await existing(name)));
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

function storeOf(database: IDBDatabase, name: string, mode?: IDBTransactionMode): IDBObjectStore {
  if (!database.objectStoreNames.contains(name)) throw notFound('store', name, database.objectStoreNames);
  return database.transaction(name, mode).objectStore(name);
}

const describeDatabase = (database: IDBDatabase) => ({
  name: database.name,
  version: database.version,
  objectStores: [...database.objectStoreNames].map((name) => {
    const store = storeOf(database, name);
    const indexes = [...store.indexNames].map((index) => {
      const { keyPath, unique, multiEntry } = store.index(index);
      return { name: index, keyPath, unique, multiEntry };
    });
    return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexCount: indexes.length, indexes };
  }),
});

function registrations(): Promise<readonly ServiceWorkerRegistration[]> {
  if (!navigator.serviceWorker) throw new DOMException('Only secure pages have service workers', 'NotSupportedError');
  return navigator.serviceWorker.getRegistrations();
}

const operations = {
  getItems(kind: string, key: string | null) {
    const storage = area(kind);
    if (key !== null) return { key, value: storage.getItem(key) };
    const keys = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '').sort();
    return { items: Object.fromEntries(keys.map((key) => [key, storage.getItem(key)])), count: keys.length };
  },
  setItem(kind: string, key: string, value: string) {
    area(kind).setItem(key, value);
    return { stored: true };
  },
  clearItems(kind: string) {
    area(kind).clear();
    return { cleared: true };
  },
  async listDatabases() {
    const known = await indexedDB.databases();
    return { origin, databases: await Promise.all(known.map(({ name = '' }) => inDatabase(name, describeDatabase))) };
  },
  readRecords: (name: string, storeName: string, index: string | null, skip: number, limit: number) =>
    inDatabase(name, async (database) => {
      const store = storeOf(database, storeName);
      if (index !== null && !store.indexNames.contains(index)) throw notFound('index', index, store.indexNames);
      const request = (index === null ? store : store.index(index)).openCursor();
      let cursor = await done(request);
      const advance = (count: number) => {
        cursor?.advance(count);
        return done(request);
      };
      if (cursor && skip) cursor = await advance(skip);
      const entries = [];
      for (; cursor && entries.length < limit; cursor = await advance(1)) {
        entries.push(plain({ key: cursor.key, primaryKey: cursor.primaryKey, value: cursor.value }));
      }
      return { database: name, store: storeName, entries, hasMore: !!cursor };
    }),
  async clearDatabase(database: string, store: string | null) {
    if (store !== null) {
      await inDatabase(database, (open) => done(storeOf(open, store, 'readwrite').clear()));
      return { cleared: 'store', database, store };
    }
    const request = indexedDB.deleteDatabase(await existing(database));
    const blocked = new Promise((resolve) => {
      request.onblocked = () => setTimeout(resolve, BLOCKED_MS, true);
    });
    if (!(await Promise.race([done(request), blocked]))) return { cleared: 'database', database };
    return {
      cleared: false,
      database,
      note: 'A page holds it open. It is deleted as soon as that page closes or reloads.',
    };
  },
  listWorkers: async () => ({
    registrations: (await registrations()).map(({ scope, installing, waiting, active }) => ({
      registrationId: scope,
      scopeURL: scope,
      isDeleted: false,
      versions: [active, waiting, installing].flatMap((worker) => {
        const controlsPage = worker === navigator.serviceWorker.controller;
        return worker ? [{ scriptURL: worker.scriptURL, status: worker.state, controlsPage }] : [];
      }),
    })),
  }),
  async unregisterWorkers(id: string | null) {
    const all = await registrations();
    const chosen = all.filter(({ scope }) => id === null || scope === id);
    const scopes = all.map(({ scope }) => scope);
    if (id !== null && !chosen.length) throw notFound('registration', id, scopes);
    await Promise.all(chosen.map((registration) => registration.unregister()));
    return { stopped: chosen.length };
  },
} satisfies StorageFunctions;

/** JSON: `{result}`, or a failure's `{error, message}`. */
export async function operate(name: keyof typeof operations, args: unknown[]): Promise<string> {
  try {
    return toJson({ result: await (operations[name] as (...given: unknown[]) => unknown)(...args) });
  } catch (error) {
    return toJson({ error: (error as Error).name, message: (error as Error).message });
  }
}
