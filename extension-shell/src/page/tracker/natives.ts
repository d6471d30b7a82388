// Built-ins, saved before the page can replace them.

export const { apply, getPrototypeOf, getOwnPropertyDescriptor, defineProperty, ownKeys } = Reflect;
const { addEventListener, dispatchEvent } = EventTarget.prototype;
const NativeCustomEvent = CustomEvent;
const NativeProxy = Proxy;
const eventGetter = getOwnPropertyDescriptor(window, 'event')?.get;

export const now = performance.now.bind(performance);
export const epochNow = Date.now;

/** Both clocks are blurred by about this much. */
const BLUR_MS = 0.2;
let offset = performance.timeOrigin;

/** From `now` to epoch milliseconds. `timeOrigin` is finer than `Date.now`, but drifts, so it is kept within what that allows. */
export function epochOffset(): number {
  const [before, epoch, after] = [now(), epochNow(), now()];
  if (offset < epoch - after - BLUR_MS) offset = epoch - after;
  if (offset > epoch + 1 - before + BLUR_MS) offset = epoch + 1 - before;
  return offset;
}

export const promisePrototype = getPrototypeOf((async () => {})());

export const currentEvent = (): Event | undefined => (eventGetter ? apply(eventGetter, window, []) : undefined);

const quiet = new WeakMap<object, (event: Event) => void>();

/** Our failures must not reach the page's error handlers. One listener stays one function, so it is added only once. */
function quietly(listener: (event: Event) => void): (event: Event) => void {
  const known = quiet.get(listener) ?? ((event: Event) => attempt(() => listener(event)));
  quiet.set(listener, known);
  return known;
}

export function attempt(work: () => void): void {
  try {
    work();
  } catch {}
}

export function listen(target: EventTarget, type: string, listener: (event: Event) => void, passive = true): void {
  apply(addEventListener, target, [type, quietly(listener), { capture: true, passive }]);
}

export function emit(target: EventTarget, type: string, detail?: unknown): void {
  apply(dispatchEvent, target, [new NativeCustomEvent(type, { detail, composed: true })]);
}

// biome-ignore lint/suspicious/noExplicitAny: wrappers forward whatever the page passes
export type Loose = any;
export type Around = (call: () => Loose, args: Loose[], self: Loose) => unknown;

/** Routes calls of a method through `around`, keeping its name, length and properties. Should `around` trip over a
 * built-in that the page has broken, the method still does just what it did. */
export function wrap(owner: Loose, name: string, around: Around): void {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (typeof descriptor?.value !== 'function') return;
  const handler: ProxyHandler<Loose> = {
    apply(original, self, args) {
      let outcome: { value: unknown } | 'thrown' | undefined;
      const call = () => {
        outcome = 'thrown';
        outcome = { value: apply(original, self, args) };
        return outcome.value;
      };
      try {
        return around(call, args, self);
      } catch (error) {
        if (outcome === 'thrown') throw error;
        return outcome ? outcome.value : call();
      }
    },
  };
  defineProperty(owner, name, { ...descriptor, value: new NativeProxy(descriptor.value, handler) });
}

/** Calls `then` once a handler such as `onclick` has been set to something. */
export function afterSet(owner: Loose, name: string, then: (self: Loose) => void): void {
  const descriptor = getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.set) return;
  const set = new NativeProxy(descriptor.set, {
    apply(original, self, args) {
      apply(original, self, args);
      if (args[0]) attempt(() => then(self));
    },
  });
  defineProperty(owner, name, { ...descriptor, set });
}
