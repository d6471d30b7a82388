// Notes the listeners that a page adds: those that may hear an answer, and those that make an element clickable.

import { MOUSE_EVENTS } from '../common/work';
import { noteMessageListener } from './messages';
import { afterSet, emit, wrap } from './natives';

/** A page may have a `Node` of its own. */
const ELEMENT_NODE = 1;

/** `name` is that of the event by which the collector learns of mouse listeners. */
export function followListeners(name: string): void {
  let isDue = false;
  // A page adds them by the thousand, so one event stands for all those of a task.
  const tell = async () => {
    if (isDue) return;
    isDue = true;
    await 0;
    isDue = false;
    emit(window, name);
  };
  wrap(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    const result = call();
    if (args[0] === 'message' && target) noteMessageListener(target);
    else if (MOUSE_EVENTS.includes(args[0]) && target?.nodeType === ELEMENT_NODE) tell();
    return result;
  });
  afterSet(WebSocket.prototype, 'onmessage', noteMessageListener);
  for (const type of MOUSE_EVENTS) afterSet(HTMLElement.prototype, `on${type}`, tell);
}
