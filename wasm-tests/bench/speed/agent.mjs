// Uses a server as a model would, and counts what that costs.
import assert from 'node:assert/strict';
import { Workspace } from '../../e2e/rig/index.mjs';
import { descendantsOf } from '../../e2e/rig/processes.mjs';
import { isRunning } from '../../e2e/rig/workspace.mjs';

const PATIENCE_MS = 60_000;

export class Agent {
  calls = 0;
  bytes = 0;
  /** What a model would have written and read. */
  texts = [];
  workspace = new Workspace();

  static async start(server, { allTools = true } = {}) {
    const agent = Object.assign(new Agent(), { server });
    const runNode = (args, env) => agent.workspace.client(args, { binary: process.execPath, env });
    agent.client = await server.start(agent.workspace, allTools, runNode);
    if (allTools && server.prepare) await agent.do('prepare');
    return agent;
  }

  /** The reply's text, with any that it only links to. */
  async do(verb, ...args) {
    const text = await this.say(verb, ...args);
    return text + this.read(text);
  }

  /** The reply's own text. */
  async say(verb, ...args) {
    const [tool, input] = this.server[verb](...args);
    const { content, isError } = await this.client.result(tool, input, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const text = content.flatMap((block) => block.text ?? []).join('\n');
    assert.ok(!isError, text);
    this.texts.push(tool + JSON.stringify(input ?? {}), text);
    this.calls += 1;
    this.bytes += Buffer.byteLength(text);
    this.hasPicture = content.some(({ type }) => type === 'image');
    return text;
  }

  /** The text that a reply links to. Reading it counts as no call. */
  read(reply) {
    const text = this.server.linked?.(reply, this.workspace) ?? '';
    this.bytes += Buffer.byteLength(text);
    this.texts.push(text);
    return text;
  }

  /** Takes snapshots until one shows `words`, unless `reply` does. Gives the text that did. */
  async sees(words, reply = '', ...options) {
    const until = performance.now() + PATIENCE_MS;
    let text = reply;
    while (!text.includes(words)) {
      assert.ok(performance.now() < until, `never saw "${words}"`);
      text = await this.do('look', ...options);
    }
    return text;
  }

  async cost(work) {
    const [start, calls, bytes] = [performance.now(), this.calls, this.bytes];
    this.texts = [];
    await work();
    return { ms: performance.now() - start, calls: this.calls - calls, bytes: this.bytes - bytes };
  }

  /** Resident, in the server's processes but not the browser's. */
  async megabytes() {
    const all = await descendantsOf(1);
    const roots = [this.client.process.pid, this.server.daemon?.(this.workspace)];
    const isOurs = ({ pid, parent }) =>
      roots.includes(pid) || all.some((above) => above.pid === parent && isOurs(above));
    const isBrowser = ({ command }) => /--user-data-dir=|--type=|crashpad|^cat$/.test(command);
    const own = all.filter((process) => isOurs(process) && !isBrowser(process));
    return own.reduce((sum, { kilobytes }) => sum + kilobytes * 1024, 0) / 1e6;
  }

  async close() {
    const daemon = this.server.daemon?.(this.workspace);
    if (daemon && isRunning(daemon)) process.kill(daemon);
    await this.workspace.close();
  }
}

export function refTo(role, name, snapshot) {
  const line = snapshot.split('\n').find((line) => new RegExp(`${role} "${name} ?"`).test(line));
  return /(?:ref|uid)=(\w+)/.exec(line)[1];
}
