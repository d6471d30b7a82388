// Notes the listeners that a page adds: those that may hear an answer, and those that make an element clickable.

import { noteMessageListener } from './messages';
import { emit, wrap } from './natives';

const MOUSE_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];

/** `name` is that of the event by which the collector learns of mouse listeners. */
export function followListeners(name: string): void {
  let isDue = false;
  // A page adds them by the thousand, so one event stands for all those of a task.
  const tell = async () => {
    isDue = true;
    await 0;
    isDue = false;
    emit(window, name);
  };
  wrap(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    const result = call();
    if (args[0] === 'message' && target) noteMessageListener(target);
    else if (!isDue && MOUSE_EVENTS.includes(args[0]) && target instanceof Element) tell();
    return result;
  });
}
