// Notes what an action puts on the clipboard. Nothing is noted of what the person copies.

import { causeNow, currentAction, hold, release } from './causes';
import { listen, now, wrap } from './natives';

const MOST_CHARS = 1_000_000;
const AROUND_CHARS = 200;
const AROUND_LEVELS = 5;

let used: Element | undefined;

/** The words of the control that was used, and of the small row that it is in. */
function wordsAround(): string {
  let [words, labels] = ['', ''];
  for (let at = used, level = 0; at && at !== document.body && level < AROUND_LEVELS; level++) {
    if ((at.textContent ?? '').length > AROUND_CHARS) break;
    labels += ` ${at.ariaLabel ?? ''} ${at.getAttribute('title') ?? ''}`;
    words = `${at.querySelector('[type=password]') ? '•••' : ''} ${(at as HTMLElement).innerText ?? ''}`;
    at = at.parentElement ?? (at.getRootNode() as ShadowRoot).host;
  }
  return labels + words;
}

function noteTo(): ((text: string) => void) | undefined {
  const action = currentAction();
  if (!action?.isClaimed) return undefined;
  const around = wordsAround();
  return (text) => {
    if (text) action.copied = { text: text.slice(0, MOST_CHARS), around };
  };
}

function onCopy(event: Event): void {
  const note = event.isTrusted && noteTo();
  if (!note) return;
  note(String(getSelection()));
  // The page's own listeners come first at each of these, and any of them may stop the event.
  const read = () =>
    event.defaultPrevented && note((event as ClipboardEvent).clipboardData?.getData('text/plain') ?? '');
  for (const target of event.composedPath())
    target.addEventListener(event.type, (later) => later === event && read(), { once: true });
}

export function noteInput(event: Event): void {
  if (event.type === 'pointerdown' || event.type === 'keydown') used = event.composedPath()[0] as Element;
}

export function listenForCopies(): void {
  for (const type of ['copy', 'cut']) listen(window, type, onCopy);
}

export function followCopies(): void {
  const clipboard = globalThis.Clipboard?.prototype;
  wrap(clipboard, 'writeText', (call, [text]) => {
    noteTo()?.(String(text));
    return call();
  });
  wrap(clipboard, 'write', (call, [items]) => {
    const [note, cause] = [noteTo(), causeNow()];
    const item = (items as ClipboardItem[]).find(({ types }) => types.includes('text/plain'));
    if (note && item) {
      const task = cause ? hold(cause, '', true, now() + cause.origin.action.limits.answerMs) : undefined;
      const text = item.getType('text/plain').then((blob) => blob.text());
      text.then(note, () => {}).finally(() => release(task));
    }
    return call();
  });
}
