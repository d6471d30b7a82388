// The service worker: listeners, the native port and recovery from a panic. Everything else is the Wasm core.

import init, * as core from '#core';
import { toJson } from './page/common/json';
import { SandboxPort } from './sandbox/port';
import { callChrome, listenToChrome } from './worker/chrome-api';
import { offerFlows } from './worker/context-menu';
import { answersTo, HOST, startFailure, welcome } from './worker/failed-start';
import { NativePort } from './worker/native-port';
import { OpenCalls } from './worker/open-calls';
import { serveOwnPages } from './worker/own-pages';
import { reloadIfOutdated } from './worker/refresh';
import { listenToSpareRoute } from './worker/spare-route';
import { openEarly, store } from './worker/store';

declare const BUILD_ID: string;

const CHROME_EVENTS = [
  'debugger.onDetach',
  'tabs.onCreated',
  'tabs.onRemoved',
  'tabs.onActivated',
  'alarms.onAlarm',
  'commands.onCommand',
  'runtime.onInstalled',
];
/** The core knows it by this name too, as its heartbeat. */
const RECONNECT_ALARM = 'reconnect';

const openCalls = new OpenCalls();
const sandbox = new SandboxPort((name, json) => deliver(() => core.on_chrome_event(name, json)));

const shell = {
  build: BUILD_ID,
  callChrome,
  store,
  postToSandbox: (json: string) => sandbox.post(json),
  send(json: string): string | undefined {
    const envelope = JSON.parse(json);
    const refusal = port.send(envelope);
    if (!refusal && envelope.message.reply) openCalls.answered(envelope.conn, envelope.message.reply.id);
    return refusal;
  },
  panicked(cause: string): void {
    console.error(cause);
    // Starting again would fail again.
    if (!running) {
      abandonStart(cause);
      return;
    }
    running = false;
    // The instance can be replaced only once the failing call has unwound.
    ready = attempt(new Promise((resolve) => setTimeout(resolve)).then(restart));
    for (const reply of openCalls.fail(cause)) port.send(reply);
  },
};

async function restart(): Promise<void> {
  core.__wbg_reset_state();
  sandbox.reset();
  await start();
  for (const json of openCalls.introductions()) core.on_message(json);
}

async function start(): Promise<void> {
  // A start that panics never ends.
  await new Promise((resolve, reject) => {
    abandonStart = reject;
    core.start(shell).then(resolve, reject);
  });
  running = true;
}

let running = false;
let abandonStart: (cause: string) => void = () => {};
/** Gives why the core could not start, if it could not. */
let ready = attempt(init({ module_or_path: 'core.wasm' }).then(start));

function attempt(starting: Promise<void>): Promise<string | undefined> {
  return starting.then(() => undefined, String);
}

/** Events reach the core in order, once it is ready for them. `instead` gives the answers of a core that did not start. */
function deliver(event: () => void, instead: (cause: string) => unknown[] = () => []): void {
  ready
    .then((cause) => {
      if (cause === undefined) event();
      else for (const answer of instead(cause)) port.send(answer);
    })
    .catch((error) => shell.panicked(String(error)));
}

const port = new NativePort({
  refresh: () => reloadIfOutdated(BUILD_ID),
  connected: () =>
    deliver(
      () => core.on_connected(),
      () => [welcome(HOST, BUILD_ID)],
    ),
  message: (envelope, json) =>
    deliver(
      () => {
        openCalls.received(envelope, json);
        core.on_message(json);
      },
      (cause) => answersTo(envelope, cause, BUILD_ID),
    ),
  disconnected: () =>
    deliver(() => {
      openCalls.clear();
      core.on_disconnected();
    }),
});

// A trap, such as a stack overflow, skips the panic hook.
for (const type of ['error', 'unhandledrejection']) {
  addEventListener(type, (event) => {
    const error = (event as ErrorEvent).error ?? (event as PromiseRejectionEvent).reason;
    if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) shell.panicked(String(error));
  });
}

// Listeners must be added before any await, or the event that woke the worker is lost.
chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  if (tabId !== undefined) deliver(() => core.on_debugger_event(tabId, sessionId, method, toJson(params)));
});
for (const name of CHROME_EVENTS) listenToChrome(name, (json) => deliver(() => core.on_chrome_event(name, json)));
listenToSpareRoute((json) => deliver(() => core.on_chrome_event('recorder.onMessage', json)));
offerFlows();
serveOwnPages((command, args) => {
  // Somebody who looks at the popup should not have to wait for the alarm. The side panel asks far more often.
  if (!command.startsWith('pointing.')) port.open();
  return ready.then((cause) =>
    cause === undefined ? core.call_from_page(command, args) : toJson({ error: startFailure(cause) }),
  );
});

// Nothing native can wake a stopped worker, so these do.
chrome.runtime.onStartup.addListener(() => port.open());
chrome.alarms.onAlarm.addListener(() => port.open());
openEarly();
chrome.alarms.create(RECONNECT_ALARM, { periodInMinutes: 0.5 });
port.open();
