// A temporary folder with a home and a profile, and the tabroost processes that run in it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Client } from './client.mjs';
import { EXTENSION_ID } from './own-pages.mjs';
import { until } from './waiting.mjs';

export const BINARY =
  process.env.TABROOST_BIN ?? fileURLToPath(new URL('../../../target/debug/tabroost', import.meta.url));

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export class Workspace {
  #children = new Set();
  #killChildren = () => {
    for (const child of this.#children) child.kill('SIGKILL');
  };

  /** A workspace that is removed when the test `t` ends. */
  static during(t, options) {
    const workspace = new Workspace(options);
    t.after(() => workspace.close());
    return workspace;
  }

  /** `home` and `profile` are folder names. */
  constructor({ env = {}, home = 'home', profile = 'profile' } = {}) {
    this.dir = realpathSync(mkdtempSync(join(tmpdir(), 'tabroost-test-')));
    this.home = join(this.dir, home);
    this.profile = join(this.dir, profile);
    const { PATH, CHROME } = process.env;
    this.env = { PATH, CHROME, LANG: 'C.UTF-8', HOME: this.dir, TMPDIR: this.dir, TABROOST_HOME: this.home, ...env };
    if (process.platform === 'win32') Object.assign(this.env, { SYSTEMROOT: process.env.SYSTEMROOT, TEMP: this.dir });
    this.env.TABROOST_KEYCHAIN ??= '0';
    process.on('exit', this.#killChildren);
  }

  spawn(args, { env, binary = BINARY, ...options } = {}) {
    const child = spawn(binary, args, { cwd: this.dir, env: { ...this.env, ...env }, ...options });
    child.stdin.on('error', () => {}); // its exit says more
    this.#children.add(child);
    child.ended = once(child, 'exit').finally(() => this.#children.delete(child));
    return child;
  }

  /** Runs tabroost to its end, with `input` on stdin: `{ status, stdout, stderr }`. */
  async run(args, { input, ...options } = {}) {
    const child = this.spawn(args, options);
    child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
    return { status, stdout, stderr };
  }

  client(args, { roots, ...options } = {}) {
    return Client.start(this.spawn(args, options), { roots });
  }

  file(name, contents, options) {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents, options);
    return path;
  }

  /** Before the first launch: as if the person had allowed these optional permissions. */
  grant(optional) {
    const { permissions, host_permissions } = JSON.parse(
      readFileSync(new URL('../../../manifest.json', import.meta.url)),
    );
    const set = {
      api: [...permissions, ...optional],
      explicit_host: host_permissions,
      manifest_permissions: [],
      scriptable_host: [],
    };
    const settings = { [EXTENSION_ID]: { active_permissions: set, granted_permissions: set } };
    this.file(
      join(relative(this.dir, this.profile), 'Default/Preferences'),
      JSON.stringify({ extensions: { settings } }),
    );
  }

  /** The process id of the browser that holds the profile, if one does. */
  browserPid() {
    try {
      const pid = Number(readlinkSync(join(this.profile, 'SingletonLock')).split('-').at(-1));
      return isRunning(pid) ? pid : undefined;
    } catch {
      return undefined;
    }
  }

  async close() {
    this.#killChildren();
    process.off('exit', this.#killChildren);
    const launched = this.browserPid();
    if (launched) {
      process.kill(launched, 'SIGTERM');
      await until('the browser to close', () => !isRunning(launched));
    }
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}
