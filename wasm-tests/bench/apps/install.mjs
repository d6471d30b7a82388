// Installs an app beside the project's other tools on first use, and runs it on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { until } from '../../e2e/rig/index.mjs';

const FOLDER = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'tabroost', 'apps');
const START_MS = 120_000;

export const run = (program, args, options) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], ...options });

function installed(name, packages, install) {
  const folder = path.join(FOLDER, name);
  const stamp = path.join(folder, 'installed');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== packages.join()) {
    console.log(`  installing ${packages.join(' ')}`);
    install(folder);
    fs.writeFileSync(stamp, packages.join());
  }
  return folder;
}

/** Each gives the folder of the packages' programs. */
export function fromPyPI(name, ...packages) {
  const install = (folder) => {
    run('python3', ['-m', 'venv', folder]);
    run(path.join(folder, 'bin/pip'), ['install', '--quiet', '--no-compile', ...packages]);
  };
  return path.join(installed(name, packages, install), 'bin');
}

export function fromNpm(name, ...packages) {
  const install = (folder) => run('npm', ['install', '--silent', '--ignore-scripts', '--prefix', folder, ...packages]);
  return path.join(installed(name, packages, install), 'node_modules/.bin');
}

export function fromCondaForge(name, ...packages) {
  const install = (folder) => run('micromamba', ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', ...packages]);
  return path.join(installed(name, packages, install), 'bin');
}

/** Runs SQL on a SQLite file, and gives its rows as lists. */
export function sql(file, query) {
  const code = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=30) as db: print(json.dumps(db.execute(sys.argv[2]).fetchall()))`;
  return JSON.parse(run('python3', ['-c', code, file, query]));
}

/** `command` takes a free port, and gives the server's program, its arguments and its options. */
export async function serve(command) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const [program, args, options] = command(String(port));
  const child = spawn(program, args, { stdio: 'ignore', ...options });
  const exited = once(child, 'exit');
  const url = (place) => `http://127.0.0.1:${port}${place}`;
  const answers = () => {
    if (child.exitCode !== null) throw new Error(`${program} ended with status ${child.exitCode}`);
    return fetch(url('/'), { redirect: 'manual' }).catch(() => {});
  };
  await until(`${program} to answer`, answers, START_MS);
  return { url, stop: () => child.kill() && exited };
}
