// Waits that end even in a tab that draws no frames.

/** In a frame sandboxed without scripts, no timer or listener of ours ever runs. */
export const runsCallbacks = !matchMedia('(scripting: none)').matches;

const hops = new MessageChannel();
const hopping: (() => void)[] = [];
hops.port1.onmessage = () => hopping.shift()?.();

/** After the tasks that are already queued. */
export const nextTask = () =>
  new Promise<void>((resolve) => {
    if (!runsCallbacks) return resolve();
    hopping.push(resolve);
    hops.port2.postMessage(null);
  });

/** Until one of `signals` calls back, or `ms` have passed. Each signal returns its own undoing. */
export function firstOf(ms: number, ...signals: ((wake: () => void) => () => void)[]): Promise<void> {
  return new Promise((resolve) => {
    if (!runsCallbacks) return resolve();
    const wake = () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
      resolve();
    };
    const timer = setTimeout(wake, ms);
    const stops = signals.map((signal) => signal(wake));
  });
}

export const onEvent = (type: string) => (wake: () => void) => {
  addEventListener(type, wake, true);
  return () => removeEventListener(type, wake, true);
};

export const nextFrame = (ms = 100) =>
  firstOf(ms, (wake) => {
    const request = requestAnimationFrame(wake);
    return () => cancelAnimationFrame(request);
  });

/** Longer than two frames take at the usual rate. */
const LATE_FRAME_MS = 40;

export async function lacksFrames(): Promise<boolean> {
  const asked = performance.now();
  await nextFrame(LATE_FRAME_MS + 1);
  return performance.now() - asked > LATE_FRAME_MS;
}
