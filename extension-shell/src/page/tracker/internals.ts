// Tells the collector what a custom element declares through `ElementInternals`, which only its own code holds.

import type { Declared, eventNames } from '../common/work';
import { emit, type Loose, listen, wrap } from './natives';

const ARIA =
  'Label Checked Expanded Selected Pressed Required ReadOnly Invalid Current ValueNow ValueMin ValueMax ValueText';

export function followInternals(names: ReturnType<typeof eventNames>): void {
  const known = new WeakMap<EventTarget, Loose>();
  const answer = (event: Event) => {
    const internals = known.get(event.composedPath()[0] ?? window);
    if (!internals) return;
    const declared: Declared = { role: internals.role };
    for (const name of ARIA.split(' ')) declared[`aria-${name.toLowerCase()}`] = internals[`aria${name}`];
    emit(window, names.declared, declared);
  };
  wrap(HTMLElement.prototype, 'attachInternals', (call, _, element) => {
    const internals = call();
    known.set(element, internals);
    listen(window, names.internals, answer);
    emit(window, names.attached);
    return internals;
  });
}
