// Tells whether the page takes a drop or a paste. It runs in the page's world, where its reading of the data shows.

import type { Reception } from '../../generated/page-types';

interface Watch {
  over?: DragEvent;
  given?: Event;
  hasRead: boolean;
  isForField: boolean;
  stop(): void;
}

// This script is run anew for each call.
const KEY = Symbol.for('tabroost.reception');
const kept = window as { [KEY]?: Watch };
/** A watch that nobody ended must not stop the person's own drop. */
const PATIENCE_MS = 30_000;

const isFileInput = (event: Event) => (event.composedPath()[0] as HTMLInputElement).type === 'file';
const isEditable = (event: Event) => !!(event.composedPath()[0] as Element).matches?.(':read-write');

function spyOn(name: 'files' | 'items' | 'getData', onUse: () => void): () => void {
  const original = Object.getOwnPropertyDescriptor(DataTransfer.prototype, name) ?? {};
  const part = original.get ? 'get' : 'value';
  const spy = new Proxy(original[part], {
    apply(native, self, args) {
      onUse();
      return Reflect.apply(native, self, args);
    },
  });
  Object.defineProperty(DataTransfer.prototype, name, { ...original, [part]: spy });
  return () => Object.defineProperty(DataTransfer.prototype, name, original);
}

export function watch(): void {
  kept[KEY]?.stop();
  const [listening, until] = [new AbortController(), performance.now() + PATIENCE_MS];
  const onUse = () => {
    // In a shadow tree there is no `window.event`.
    const event = state.given?.eventPhase ? state.given : window.event;
    state.hasRead ||= event?.type === 'drop' || event?.type === 'paste';
  };
  const undoings = (['files', 'items', 'getData'] as const).map((name) => spyOn(name, onUse));
  const state: Watch = {
    hasRead: false,
    isForField: false,
    stop() {
      listening.abort();
      for (const undo of undoings) undo();
      delete kept[KEY];
    },
  };
  Object.defineProperty(window, KEY, { value: state, configurable: true });

  const early = { capture: true, signal: listening.signal };
  const onOver = (event: DragEvent) => {
    [state.over, state.isForField] = [event, isEditable(event) || (event.isTrusted && isFileInput(event))];
  };
  const onGiven = (event: Event) => {
    state.given = event;
  };
  const onUnhandled = (event: DragEvent) => {
    if (event.defaultPrevented || performance.now() > until) return;
    const hasFiles = event.dataTransfer?.types.includes('Files');
    if (event.isTrusted && (hasFiles ? isFileInput(event) : isEditable(event))) state.hasRead = true;
    // Chrome would open the file or the link.
    else event.preventDefault();
  };
  addEventListener('dragover', onOver, early);
  for (const type of ['drop', 'paste']) addEventListener(type, onGiven, early);
  addEventListener('drop', onUnhandled, { signal: listening.signal });
}

export function report(isOver: boolean): Reception {
  const state = kept[KEY];
  if (isOver) state?.stop();
  return { accepts: !!(state?.over?.defaultPrevented || state?.isForField), took: !!state?.hasRead };
}
