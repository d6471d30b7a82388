// changedetection.io with its defaults and its browser fetcher, driven by its API.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../../e2e/rig/index.mjs';
import { CHROME } from '../speed/servers.mjs';

export const VERSION = '0.60.10';
const VENV = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'tabroost/changedetection');
const WAIT_MS = 600_000;

function install() {
  if (!existsSync(VENV)) execFileSync('python3', ['-m', 'venv', VENV]);
  execFileSync(join(VENV, 'bin/pip'), ['install', '-q', `changedetection.io==${VERSION}`, 'playwright~=1.56.0']);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  server.close();
  return port;
}

/** Gives `work` a function that starts a watch. That gives a function that checks it, and says if it saw a change. */
export async function withChangedetection(firstUrl, work) {
  install();
  const [dir, port, children] = [mkdtempSync(join(tmpdir(), 'tabroost-peer-')), await freePort(), []];
  const start = (program, args, env) =>
    children.push(spawn(program, args, { stdio: 'ignore', env: { ...process.env, ...env } }));
  const contents = (name) => existsSync(join(dir, name)) && readFileSync(join(dir, name), 'utf8');
  try {
    const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    start(CHROME, [
      '--headless',
      '--no-sandbox',
      '--remote-debugging-port=0',
      `--user-data-dir=${dir}/chrome`,
      ...offline,
    ]);
    const [devtools, path] = (await until('Chrome', () => contents('chrome/DevToolsActivePort'), WAIT_MS)).split('\n');
    // With an address of ours to start from, it does not add its own examples from the web.
    start(join(VENV, 'bin/changedetection.io'), ['-d', dir, '-h', '127.0.0.1', '-p', `${port}`, '-u', firstUrl], {
      ALLOW_IANA_RESTRICTED_ADDRESSES: 'true',
      DISABLE_VERSION_CHECK: 'true',
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      DEFAULT_FETCH_BACKEND: 'html_webdriver',
      PLAYWRIGHT_DRIVER_URL: `ws://127.0.0.1:${devtools}${path}`,
    });
    const token = () => /"api_access_token": *"(\w+)"/.exec(contents('changedetection.json'))?.[1];
    const headers = { 'x-api-key': await until('its key', token, WAIT_MS), 'content-type': 'application/json' };
    const api = async (route, options) =>
      (await fetch(`http://127.0.0.1:${port}/api/v1/watch${route}`, { headers, ...options })).json();
    await until('its API', () => api('').catch(() => false), WAIT_MS);

    await work(async (url) => {
      const { uuid } = await api('', { method: 'POST', body: JSON.stringify({ url }) });
      let known = { check_count: 0, history_n: 0 };
      const checked = async () => {
        const before = known;
        known = await until('its check', () => finished(api, uuid, before.check_count), WAIT_MS);
        return { changed: known.history_n > before.history_n, detail: known.last_error || '' };
      };
      await checked();
      return () => api(`/${uuid}?recheck=1`).then(checked);
    });
  } finally {
    for (const child of children) child.kill();
    await Promise.all(children.map((child) => child.exitCode ?? once(child, 'exit')));
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The watch, once it has had more than `count` checks. A fetch takes seconds, and asking often would slow it. */
async function finished(api, uuid, count) {
  await new Promise((resolve) => setTimeout(resolve, 2000));
  return (await api(`/${uuid}`)).check_count > count && api(`/${uuid}`);
}
