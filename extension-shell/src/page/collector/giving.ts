// Files, pastes and drops that the debugger cannot give the page itself.

import type { FilesWanted, Offer, Uploads } from '../../generated/page-types';
import { fileOf } from '../common/files';
import { elementAt, focusedElement } from './dom';
import { announce, isEditable } from './fields';
import type { Point } from './geometry';
import { firstOf } from './waiting';

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

function transferOf({ text, html, files }: Offer): DataTransfer {
  const transfer = new DataTransfer();
  if (text) transfer.setData('text/plain', text);
  if (html) transfer.setData('text/html', html);
  for (const upload of files) transfer.items.add(fileOf(upload));
  return transfer;
}

let watched: { input: HTMLInputElement; hasChanged: boolean; stop: AbortController } | undefined;

export function watchInput(element: Element): FilesWanted {
  watched?.stop.abort();
  const input = element as HTMLInputElement;
  const watch = { input, hasChanged: false, stop: new AbortController() };
  // A page may empty the input as soon as it hears of the files.
  const note = () => {
    watch.hasChanged = true;
  };
  for (const target of [window, input])
    for (const type of ['input', 'change'])
      target.addEventListener(type, note, { capture: true, signal: watch.stop.signal });
  watched = watch;
  return { takesSeveral: input.multiple, takesFolder: input.webkitdirectory };
}

export async function gotFiles(ms: number): Promise<boolean> {
  if (!watched) return false;
  const watch = watched;
  // Chrome tells of no change if the input had the same files.
  const hasFiles = () => watch.hasChanged || (!watch.input.webkitdirectory && !!watch.input.files?.length);
  const onChange = (wake: () => void) => {
    for (const type of ['input', 'cancel']) watch.input.addEventListener(type, wake, { signal: watch.stop.signal });
    return () => {};
  };
  if (!hasFiles()) await firstOf(ms, onChange);
  watch.stop.abort();
  watched = undefined;
  return watch.hasChanged || !!watch.input.files?.length;
}

export function attachFiles(input: Element, files: Uploads): void {
  (input as HTMLInputElement).files = transferOf({ text: null, html: null, files }).files;
  announce(input);
}

let draggedOver: Element | undefined;

export function fireDrag(kind: string, [clientX, clientY]: Point, offer: Offer): void {
  const [before, target] = [draggedOver, elementAt(clientX, clientY) ?? document.documentElement];
  const fire = (type: string, at?: Element) =>
    at?.dispatchEvent(new DragEvent(type, { ...BUBBLING, clientX, clientY, dataTransfer: transferOf(offer) }));
  if (target !== before) {
    fire('dragenter', target);
    fire('dragleave', before);
  }
  fire(kind === 'dragCancel' ? 'dragleave' : kind.toLowerCase(), target);
  draggedOver = kind === 'dragOver' ? target : undefined;
}

export function pasteOffer(offer: Offer): boolean {
  const [target, data] = [focusedElement() ?? document.body, transferOf(offer)];
  if (!target.dispatchEvent(new ClipboardEvent('paste', { ...BUBBLING, clipboardData: data }))) return false;
  if (!isEditable(target)) return false;
  const isRich = target instanceof HTMLElement && target.isContentEditable;
  const input = {
    ...BUBBLING,
    inputType: 'insertFromPaste',
    ...(isRich ? { dataTransfer: data } : { data: offer.text }),
  };
  // Some editors take a paste only from this event.
  if (!target.dispatchEvent(new InputEvent('beforeinput', input))) return true;
  if (isRich && offer.html) return document.execCommand('insertHTML', false, offer.html);
  return !!offer.text && document.execCommand('insertText', false, offer.text);
}
