// Answers `showOpenFilePicker` and `showDirectoryPicker`, which the debugger can only cancel.

import type { FilesWanted, Uploads } from '../../generated/page-types';
import { fileOf, type Upload } from '../common/files';

type Picker = (options?: { multiple?: boolean }) => Promise<unknown>;
const NAMES = ['showOpenFilePicker', 'showDirectoryPicker'] as const;

interface StandIn {
  natives: Partial<Record<(typeof NAMES)[number], Picker>>;
  asked?: FilesWanted & { settle(uploads: Uploads | null): void };
}

// This script is run anew for each call.
const KEY = Symbol.for('tabroost.picker');
const page = window as { [KEY]?: StandIn } & StandIn['natives'];
/** A stand-in that nobody answered must not take the person's own picker. */
const PATIENCE_MS = 30_000;

const refusal = async () => Promise.reject(new DOMException('The file is a copy, for reading.', 'NotAllowedError'));

/** Made as the page's own kind of object, as pages tell files from folders by that. */
function handleOf(upload: Upload): FileSystemHandle {
  const permission = async ({ mode = 'read' } = {}) => (mode === 'read' ? 'granted' : 'denied');
  const children = upload.inside?.map(handleOf) ?? [];
  const child = (kind: string) => async (name: string) =>
    children.find((one) => one.name === name && one.kind === kind) ??
    Promise.reject(new DOMException(`There is no ${name}.`, 'NotFoundError'));
  const each = <Item>(pick: (one: FileSystemHandle) => Item) =>
    async function* () {
      yield* children.map(pick);
    };
  const entries = each((one) => [one.name, one]);
  const ofFolder = {
    kind: 'directory',
    entries,
    [Symbol.asyncIterator]: entries,
    keys: each((one) => one.name),
    values: each((one) => one),
    getFileHandle: child('file'),
    getDirectoryHandle: child('directory'),
    removeEntry: refusal,
  };
  const members = {
    name: upload.name,
    queryPermission: permission,
    requestPermission: permission,
    isSameEntry: async (other: unknown) => other === handle,
    ...(upload.inside ? ofFolder : { kind: 'file', getFile: async () => fileOf(upload), createWritable: refusal }),
  };
  const { prototype } = upload.inside ? FileSystemDirectoryHandle : FileSystemFileHandle;
  const handle: FileSystemHandle = Object.create(prototype, Object.getOwnPropertyDescriptors(members));
  return handle;
}

export function standIn(): void {
  answer(null);
  const [state, until]: [StandIn, number] = [{ natives: {} }, performance.now() + PATIENCE_MS];
  Object.defineProperty(window, KEY, { value: state, configurable: true });
  for (const name of NAMES) {
    const native = page[name];
    if (!native) continue;
    state.natives[name] = native;
    const takesFolder = name === 'showDirectoryPicker';
    const ask: Picker = (options) =>
      new Promise((resolve, reject) => {
        const settle = (uploads: Uploads | null) => {
          if (!uploads) return reject(new DOMException('The user aborted a request.', 'AbortError'));
          const handles = uploads.map(handleOf);
          resolve(takesFolder ? handles[0] : handles);
        };
        state.asked = { takesFolder, takesSeveral: !!options?.multiple, settle };
      });
    page[name] = (options) => (performance.now() < until && page[KEY] ? ask(options) : native.call(window, options));
  }
}

export function asked(): FilesWanted | null {
  const wanted = page[KEY]?.asked;
  return wanted ? { takesFolder: wanted.takesFolder, takesSeveral: wanted.takesSeveral } : null;
}

export function answer(uploads: Uploads | null): void {
  const state = page[KEY];
  delete page[KEY];
  Object.assign(page, state?.natives);
  state?.asked?.settle(uploads);
}
