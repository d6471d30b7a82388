// Texts by key in IndexedDB. Their sizes are kept apart, so that measuring the store does not read it.

const NAME = 'tabroost';
const VERSION = 2;
const TABLES = ['values', 'sizes'] as const;

/** A key with its new text and size in bytes, or alone to delete it. */
type Write = [key: string, text?: string, bytes?: number];

const answer = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let opened: Promise<IDBDatabase> | undefined;

/** Fails with a VersionError, and changes nothing, if a newer release made the database. */
async function open(): Promise<IDBDatabase> {
  const request = indexedDB.open(NAME, VERSION);
  request.onupgradeneeded = ({ oldVersion }) => {
    if (oldVersion === 0) for (const table of TABLES) request.result.createObjectStore(table);
  };
  const database = await answer(request);
  const forget = () => {
    database.close();
    opened = undefined;
  };
  database.onclose = forget;
  database.onversionchange = forget;
  return database;
}

async function begin(mode: IDBTransactionMode): Promise<IDBTransaction> {
  opened ??= open();
  try {
    return (await opened).transaction(TABLES, mode, { durability: 'strict' });
  } catch (error) {
    opened = undefined;
    throw error;
  }
}

/** Opens the database while the core is being compiled. A failure shows at its first use. */
export const openEarly = () => void begin('readonly').catch(() => {});

export const store = {
  /** `[key, text]` or `[key, bytes]` for each key from `first` to `last`, as JSON. */
  async read(table: (typeof TABLES)[number], first: string, last: string): Promise<string> {
    const entries = (await begin('readonly')).objectStore(table);
    const range = IDBKeyRange.bound(first, last);
    const [keys, values] = await Promise.all([answer(entries.getAllKeys(range)), answer(entries.getAll(range))]);
    return JSON.stringify(keys.map((key, at) => [key, values[at]]));
  },

  async write(json: string): Promise<void> {
    const transaction = await begin('readwrite');
    for (const [key, ...contents] of JSON.parse(json) as Write[]) {
      for (const [at, table] of TABLES.entries()) {
        if (contents.length) transaction.objectStore(table).put(contents[at], key);
        else transaction.objectStore(table).delete(key);
      }
    }
    // Otherwise Chrome waits for each request's answer first.
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  },
};
