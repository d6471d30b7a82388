// What scripts/package makes of the binary under test, used away from the checkout.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Site } from './rig/site.mjs';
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
const [archive, zip, npmPackage, bundle, listing] = ['.tar.gz', '-extension.zip', '.tgz', '.mcpb', '-listing.zip'].map(
  (end) => made.find((file) => file.endsWith(end)),
);
const { version } = JSON.parse(readFileSync(own('manifest.json')));

async function assertRunsDemo(binary, env) {
  const output = await run(process.execPath, [own('wasm-tests/demo/checkout.mjs')], { ...env, TABROOST_BIN: binary });
  assert.match(output, /received one order/);
}

/** The README's `--launch` entry, with only the variables that each official SDK passes on. */
async function assertServesBothSdks(t, command) {
  const site = await Site.start({ '/': '<h1>Lamps</h1>' });
  t.after(() => site.close());
  const [args, env] = [
    ['--launch', '--profile-dir', workspace.profile],
    { ...getDefaultEnvironment(), HOME: workspace.dir },
  ];
  const client = new Client({ name: 'sdk', version: '1' });
  t.after(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
  const { content } = await client.callTool({
    name: 'execute',
    arguments: { code: `return browser.navigate({url: '${site.url()}'})` },
  });
  assert.match(content[0].text, /heading "Lamps"/);
  const python = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tabroost/python/bin/python');
  assert.match(
    await run(python, [own('wasm-tests/python/default_environment.py'), site.url(), command, ...args], env),
    /heading "Lamps"/,
  );
}

test('the archive runs the demo with neither Node nor Rust on PATH, and serves both SDKs', async (t) => {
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
  await assertServesBothSdks(t, join(folder, 'tabroost'));
});

test('the npm package runs under npx, and is an Agent Plugin', async (t) => {
  const env = { ...process.env, HOME: workspace.dir, npm_config_cache: path('cache'), npm_config_offline: 'true' };
  assert.equal(await run('npx', ['--yes', '--package', npmPackage, 'tabroost', '--version'], env), `${version}\n`);
  const modules = join('cache/_npx', readdirSync(path('cache/_npx'))[0], 'node_modules');
  await assertServesBothSdks(t, path(modules, '.bin/tabroost'));

  const root = join(modules, 'tabroost');
  assert.equal(json(root, 'package.json').mcpName, json('dist here/server.json').name);
  assert.equal(json(root, 'plugin.json').version, version);
  assert.deepEqual(readdirSync(path(root, 'skills')), readdirSync(own('skills')));
  const { command, args } = json(root, 'mcp.json').mcpServers.tabroost;
  const words = args.map((word) => word.replace(/\$\{PLUGIN_ROOT\}/, path(root)));
  const client = await workspace.client(words, { binary: command });
  assert.ok((await client.tools()).some(({ name }) => name === 'execute'));
  await client.close();
  assert.equal((await workspace.run([...words, '--wrong'], { binary: command })).status, 2);
});

test('cargo installs it from a git address', { skip: !process.env.WITH_CARGO_INSTALL }, async (t) => {
  const options = (process.env.CARGO_INSTALL_OPTIONS ?? '').split(' ').filter(Boolean);
  await run('cargo', [
    'install',
    '--quiet',
    '--locked',
    '--git',
    `file://${own('')}`,
    'tabroost',
    '--root',
    path('cargo'),
    ...options,
  ]);
  await assertServesBothSdks(t, path('cargo/bin/tabroost'));
});

test("Claude Desktop's bundle passes its validator, and connects the browsers with no terminal", async () => {
  const [mcpb, folder] = [own('wasm-tests/node_modules/.bin/mcpb'), path('Claude Extensions/tabroost')];
  await run(mcpb, ['unpack', bundle, folder]);
  assert.match(await run(mcpb, ['validate', join(folder, 'manifest.json')]), /validation passes/);
  const { command, args } = JSON.parse(readFileSync(join(folder, 'manifest.json'))).server.mcp_config;
  const client = await workspace.client(args, { binary: command.replace(/\$\{__dirname\}/, folder) });
  await assert.rejects(client.call('execute', { code: 'return 1' }), /load \S+extension unpacked/);
  await client.close();
  // The bundle's own folder goes with each update.
  assert.match(
    readFileSync(json('.config/chromium/NativeMessagingHosts/com.tabroost.host.json').path, 'utf8'),
    /home.bin.tabroost/,
  );
  assert.ok(existsSync(path('home/extension/manifest.json')));
});

test("a store's listing has a reason for each permission, the privacy text and pictures", async () => {
  await run('python3', ['-m', 'zipfile', '-e', listing, 'listing']);
  assert.match(readFileSync(path('listing/permissions.txt'), 'utf8'), /^debugger\nTo read/m);
  for (const name of ['privacy.md', 'icon.png', 'tile.png', 'monitor.png'])
    assert.ok(existsSync(path('listing', name)), name);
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
    made.length - 1,
  );
});
