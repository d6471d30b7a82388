// A tab in the background loses the focus whenever the debugger is cut off, and gets it back with the debugger. A password
// manager would answer that with another frame, and so another cut, for ever. So the page hears of neither.

let hidesNextLoss = false;
/** The element whose loss of the focus was hidden. */
let away: EventTarget | null = null;

/** Holds for the next cut. */
export function keepFocus(): void {
  hidesNextLoss = true;
}

function onLoss(event: Event): void {
  // An element that loses the focus to another is no longer the active one.
  const isWholePage = event.isTrusted && event.target === document.activeElement && !document.hasFocus();
  if (!isWholePage || !(hidesNextLoss || away === event.target)) return;
  [hidesNextLoss, away] = [false, event.target];
  event.stopImmediatePropagation();
}

function onGain(event: Event): void {
  if (event.target === away) event.stopImmediatePropagation();
  if (event.type === 'focusin') away = null;
}

export function listenForFocus(): void {
  for (const type of ['blur', 'focusout']) addEventListener(type, onLoss, true);
  for (const type of ['focus', 'focusin']) addEventListener(type, onGain, true);
}
