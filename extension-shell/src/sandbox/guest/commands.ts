// The globals through which a script reaches the core. They only carry calls; the core decides what each means.

import type { Api } from '../messages';
import { ask, askAndWait } from './link';
import { binary, btoa } from './text';

const unsetIn = (args: unknown) =>
  args && typeof args === 'object' ? Object.keys(args).filter((name) => Reflect.get(args, name) === undefined) : [];
const send = (command: unknown, args: unknown) => ask({ send: { command, args, unset: unsetIn(args) } });

export function commandGlobals(api: Api) {
  return {
    TIMEOUTS: Object.freeze(api.timeouts),
    bridge: {
      send(message: { type?: string }, timeoutMs?: number) {
        if (typeof message?.type !== 'string') throw new TypeError('bridge.send takes {type: "command", ...params}.');
        const { type, ...args } = message;
        return send(type, timeoutMs === undefined ? args : { timeoutMs, ...args });
      },
    },
    browser: browser(api),
    smart: smart(api),
    crawlio: anyMethod(
      (method) =>
        (...args: unknown[]) =>
          ask({ crawlio: { method, args } }),
    ),
    search: (query: unknown, limit?: number) => send('search', typeof query === 'object' ? query : { query, limit }),
    ocrScreenshot: (options: unknown) => send('ocr_screenshot', options),
    compileRecording(session: unknown, options: unknown) {
      const named = typeof options === 'object' ? options : { name: options };
      return askAndWait({ send: { command: 'compile_recording', args: { ...named, session } } });
    },
    saveArtifact(name: unknown, contents: unknown, options?: { append?: boolean }) {
      const isBytes = contents instanceof ArrayBuffer || ArrayBuffer.isView(contents);
      const body = isBytes ? { base64: btoa(binary(contents)) } : { contents };
      return ask({ saveArtifact: { name: String(name), append: Boolean(options?.append), ...body } });
    },
  };
}

/** Any name is sent, so that the core can answer a slip with the nearest commands. */
function anyMethod(methodOf: (name: string) => unknown) {
  const isMethod = (name: string | symbol): name is string =>
    typeof name === 'string' && !(name in {}) && name !== 'then' && name !== 'toJSON';
  return new Proxy({}, { get: (target, name) => (isMethod(name) ? methodOf(name) : Reflect.get(target, name)) });
}

function browser({ timeouts }: Api) {
  return anyMethod((name) => {
    const snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return (args: unknown) => send(`browser_${snake}` in timeouts ? `browser_${snake}` : snake, args);
  });
}

function smart({ methods, namespaces }: Api) {
  const members: Record<string, unknown> = { rebuild: () => ask({ rebuild: {} }) };
  for (const [method, synchronous] of Object.entries(methods)) {
    members[method] = (...args: unknown[]) => (synchronous ? askAndWait : ask)({ smart: { method, args } });
  }
  // The page is asked whenever a namespace is looked up, so the answer is right after any navigation.
  const present = (): string[] => askAndWait({ namespaces: {} });
  const isPresent = (name: string | symbol): name is string =>
    typeof name === 'string' && Object.hasOwn(namespaces, name) && present().includes(name);
  const namespaceOf = (namespace: string) =>
    Object.fromEntries(
      (namespaces[namespace] ?? []).map((method) => [method, () => send('inspect_framework', { namespace, method })]),
    );
  return new Proxy(members, {
    get: (target, name) => (isPresent(name) ? namespaceOf(name) : Reflect.get(target, name)),
    has: (target, name) => name in target || isPresent(name),
    ownKeys: (target) => [...Object.keys(target), ...present()],
    getOwnPropertyDescriptor: (target, name) =>
      isPresent(name)
        ? { value: namespaceOf(name), enumerable: true, configurable: true }
        : Reflect.getOwnPropertyDescriptor(target, name),
  });
}
