// What scripts/package makes of the binary under test, used away from the checkout.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { BINARY, Workspace } from './rig/workspace.mjs';

const own = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const workspace = new Workspace();
after(() => workspace.close());
const path = (...names) => join(workspace.dir, ...names);
const json = (...names) => JSON.parse(readFileSync(path(...names)));
const run = async (program, args, env = process.env) =>
  (await promisify(execFile)(program, args, { cwd: workspace.dir, env })).stdout;
const find = (program) =>
  process.env.PATH.split(':')
    .map((folder) => join(folder, program))
    .find(existsSync);

const made = (await run(own('scripts/package'), ['--out', 'dist here', BINARY])).trim().split('\n');
const [archive, zip, npmPackage] = ['.tar.gz', '-extension.zip', '.tgz'].map((end) =>
  made.find((file) => file.endsWith(end)),
);
const { version } = JSON.parse(readFileSync(own('manifest.json')));

async function assertRunsDemo(binary, env) {
  const output = await run(process.execPath, [own('wasm-tests/demo/checkout.mjs')], { ...env, TABROOST_BIN: binary });
  assert.match(output, /received one order/);
}

test('the archive runs the demo with neither Node nor Rust on PATH', async () => {
  await run('tar', ['-xzf', archive]);
  const folder = path(`tabroost-${version}-${process.platform}-${process.arch}`);
  assert.deepEqual(readdirSync(folder), [
    'CHANGELOG.md',
    'LICENSE',
    'README.md',
    'SECURITY.md',
    'completions',
    'docs',
    'skills',
    'tabroost',
  ]);
  // A distribution's Chromium is a script, which needs the usual tools.
  const browser = process.env.CHROME ?? find('chromium') ?? find('google-chrome');
  const CHROME = workspace.file('browser', `#!/bin/sh\nPATH=/usr/bin:/bin exec '${browser}' "$@"\n`, { mode: 0o755 });
  await assertRunsDemo(join(folder, 'tabroost'), { PATH: '/nowhere', CHROME });
});

test('the npm package runs under npx, and is an Agent Plugin', async () => {
  const env = { ...process.env, HOME: workspace.dir, npm_config_cache: path('cache'), npm_config_offline: 'true' };
  assert.equal(await run('npx', ['--yes', '--package', npmPackage, 'tabroost', '--version'], env), `${version}\n`);
  const modules = join('cache/_npx', readdirSync(path('cache/_npx'))[0], 'node_modules');
  await assertRunsDemo(path(modules, '.bin/tabroost'), process.env);

  const root = join(modules, 'tabroost');
  assert.equal(json(root, 'plugin.json').version, version);
  assert.deepEqual(readdirSync(path(root, 'skills')), readdirSync(own('skills')));
  const { command, args } = json(root, 'mcp.json').mcpServers.tabroost;
  const words = args.map((word) => word.replace(/\$\{PLUGIN_ROOT\}/, path(root)));
  const client = await workspace.client(words, { binary: command });
  assert.ok((await client.tools()).some(({ name }) => name === 'execute'));
  await client.close();
  assert.equal((await workspace.run([...words, '--wrong'], { binary: command })).status, 2);
});

test("the store's zip has a manifest without a key, and every file that it names", async () => {
  await run('python3', ['-m', 'zipfile', '-e', zip, 'store']);
  const { key, icons, background, action } = json('store/manifest.json');
  assert.equal(key, undefined);
  for (const file of ['core.wasm', background.service_worker, action.default_popup, ...Object.values(icons)]) {
    assert.ok(existsSync(path('store', file)), file);
  }
  assert.ok(!existsSync(path('store/build-id')));
  assert.equal(
    readFileSync(join(dirname(zip), 'SHA256SUMS'), 'utf8')
      .trim()
      .split('\n').length,
    3,
  );
});
