// The offscreen page: passes messages between the core and one Worker per script, and ends a Worker that is stuck. It
// also reads PDFs, as a service worker can start no Worker.

import engineFile from '@jitl/quickjs-wasmfile-release-sync/wasm';
import { Mailbox } from './mailbox';
import type { Start, ToSandbox } from './messages';
import { type Answer, type Api, type Boot, type Event, type FromRunner, PORT_NAME } from './messages';
import { readPdf } from './pdf';

const SPARES = 2;
const WATCH_MS = 100;
/** The engine stops a script itself, unless one built-in call outlasts the slice by this much. */
const GRACE_MS = 400;
/** Before waking a worker that has stopped, and one that keeps stopping. */
const WAKE_MS = 30;
const RETRY_MS = 250;

const engine = WebAssembly.compileStreaming(fetch(engineFile));
const guest = fetch('guest.js').then((response) => response.text());
const running = new Map<number, Runner>();
const spares: Runner[] = [];
let api: Api;
let port: chrome.runtime.Port;

class Runner {
  private readonly worker = new Worker('runner.js', { type: 'module' });
  private readonly mailbox = new Mailbox();
  private readonly booted = this.boot();
  private run?: number;
  private blockedOn?: number;
  private watchdog?: ReturnType<typeof setInterval>;

  private async boot(): Promise<void> {
    this.worker.onmessage = ({ data }: MessageEvent<FromRunner>) => this.report(data.event, data.spent);
    this.worker.onerror = () => this.report({ kind: 'failed', cause: 'crashed' }, true);
    const boot: Boot = { kind: 'boot', api, engine: await engine, guest: await guest, shared: this.mailbox.shared };
    this.worker.postMessage(boot);
  }

  async start(message: Start): Promise<void> {
    this.run = message.run;
    running.set(message.run, this);
    let seen = { turn: 0, at: 0 };
    this.watchdog = setInterval(() => {
      const { turn } = this.mailbox;
      if (turn !== seen.turn || turn % 2 === 0) seen = { turn, at: performance.now() };
      else if (performance.now() - seen.at > message.sliceMs + GRACE_MS)
        this.report({ kind: 'failed', cause: 'busy' }, true);
    }, WATCH_MS);
    await this.booted;
    this.worker.postMessage(message);
  }

  answer(message: Answer): void {
    if (message.id === this.blockedOn) this.mailbox.deliver(message.json);
    else this.worker.postMessage(message);
  }

  private report(event: Event, spent = false): void {
    if (this.run === undefined) return;
    if (event.kind === 'ask' && event.blocking) this.blockedOn = event.id;
    port.postMessage({ run: this.run, event });
    if (event.kind === 'returned' || event.kind === 'failed') this.release(spent);
  }

  release(spent: boolean): void {
    clearInterval(this.watchdog);
    if (this.run !== undefined) running.delete(this.run);
    this.run = this.blockedOn = undefined;
    if (spent || spares.length >= SPARES) this.worker.terminate();
    else spares.push(this);
    // With two, one gets a fresh engine ready while the other runs the next script.
    while (spares.length < SPARES) spares.push(new Runner());
  }
}

function receive(message: ToSandbox): void {
  if (message.kind === 'setup') api = message.api;
  else if (message.kind === 'start') void (spares.shift() ?? new Runner()).start(message);
  else if (message.kind === 'answer') running.get(message.run)?.answer(message);
  else running.get(message.run)?.release(true);
}

/** Connecting also wakes a service worker that Chrome has stopped. Its scripts' jobs died with it. */
function connect(): void {
  const since = performance.now();
  port = chrome.runtime.connect({ name: PORT_NAME });
  port.onMessage.addListener(receive);
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    for (const runner of running.values()) runner.release(true);
    setTimeout(connect, performance.now() - since > RETRY_MS ? WAKE_MS : RETRY_MS);
  });
}

connect();
chrome.runtime.onMessage.addListener(({ pdf }, { tab }, respond) => {
  if (typeof pdf !== 'string' || tab) return false;
  readPdf(pdf).then(respond);
  return true;
});
