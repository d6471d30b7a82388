// The person's own browser, from nothing to connected and through an upgrade; and what is said of each broken link.
import assert from 'node:assert/strict';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { describe, test } from 'node:test';
import { Site, until } from './rig/index.mjs';
import { Machine, takePort } from './rig/machine.mjs';
import { EXTENSION_ID } from './rig/own-pages.mjs';
import { BINARY } from './rig/workspace.mjs';

const MANIFEST = '.config/chromium/NativeMessagingHosts/com.tabroost.host.json';

describe('doctor and a call name the same broken link', { concurrency: true }, () => {
  const edit = (machine, file, from, to) => machine.file(file, machine.read(file).replace(from, to));
  const running = (machine, folder) => symlinkSync('here-1', machine.path(`.config/${folder}/SingletonLock`));
  const cases = {
    'no manifest': [(machine) => rmSync(machine.path(MANIFEST)), 'nativehost.manifests', 'manifest', /No browser has/],
    'a damaged manifest': [
      (machine) => machine.file(MANIFEST, '{'),
      'nativehost.manifests',
      'manifest',
      /cannot be read/,
    ],
    'another extension': [
      (machine) => edit(machine, MANIFEST, '://', '://x'),
      'nativehost.manifests',
      'manifest',
      /does not allow/,
    ],
    'another browser': [
      (machine) => [machine.folder('.config/microsoft-edge'), running(machine, 'microsoft-edge')],
      'nativehost.manifests',
      'manifest',
      /Edge is running, and has no/,
    ],
    'a moved binary': [(machine) => edit(machine, 'home/host', BINARY, '/gone'), 'nativehost.start', 'host', /\/gone/],
    'a host without its mode': [
      (machine) => chmodSync(machine.path('home/host'), 0o600),
      'nativehost.start',
      'host',
      /does not start/,
    ],
    'a closed browser': [() => {}, 'bridge.servers', 'browser', /No browser is running/],
    'no Developer mode': [
      (machine) => {
        const settings = { [EXTENSION_ID]: { disable_reasons: [1 << 24] } };
        machine.file('.config/chromium/Default/Secure Preferences', JSON.stringify({ extensions: { settings } }));
      },
      'bridge.servers',
      'extension',
      /because Developer mode is off/,
    ],
    'no extension': [
      (machine) => running(machine, 'chromium'),
      'bridge.servers',
      'extension',
      /Chromium is running, but/,
    ],
  };
  for (const [name, [damage, id, link, cause]] of Object.entries(cases)) {
    test(name, async (t) => {
      const machine = Machine.during(t);
      await machine.ok(['init']);
      damage(machine);
      const { status, firstBroken, checks } = await machine.doctor();
      assert.deepEqual([status, firstBroken], [69, id]);
      assert.match(checks[id].detail, cause);
      const { error } = JSON.parse((await machine.run(['call', 'list_tabs', '--json'])).stdout);
      assert.deepEqual(error, {
        code: 'not_connected',
        message: `${checks[id].detail} ${checks[id].fix}`,
        details: { link },
      });
    });
  }
});

/** Chromium as a person runs it, with Developer mode on and the unpacked folder loaded. */
function openBrowser(machine) {
  machine.file(
    '.config/chromium/Default/Preferences',
    JSON.stringify({ extensions: { ui: { developer_mode: true } } }),
  );
  const args = [
    ...'--headless --no-first-run --disable-background-networking --disable-component-update --disable-sync'.split(' '),
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${machine.profile}`,
    `--load-extension=${machine.home}/extension`,
    'about:blank',
  ];
  const options = {
    binary: process.env.CHROME ?? 'chromium',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
  };
  const browser = machine.spawn(args, options);
  return async () => {
    browser.kill('SIGTERM');
    await browser.ended;
  };
}

/** Makes the unpacked extension one of another build. */
function age(machine) {
  const build = machine.read('home/extension/build-id');
  machine.file('home/extension/worker.js', machine.read('home/extension/worker.js').replaceAll(build, 'older'));
  machine.file('home/extension/build-id', 'older');
}

const connected = (machine) =>
  until(
    'the extension',
    async () => {
      const report = await machine.doctor();
      return report.checks['bridge.servers'].status === 'ok' && report;
    },
    60_000,
  );

test('on a terminal, init asks, opens the browser and waits; an upgrade heals when the browser starts', async (t) => {
  const machine = Machine.during(t, { profile: '.config/chromium' });
  machine.folder('.cursor');
  machine.standIn('chromium', 'echo "$*" > "$HOME/opened"');
  const terminal = machine.spawn(['-qec', `PATH='${machine.env.PATH}' '${BINARY}' init`, '/dev/null'], {
    binary: 'script',
    env: { PATH: process.env.PATH },
  });
  let screen = '';
  terminal.stdout.on('data', (bytes) => {
    screen += bytes;
  });
  await until('the question', () => screen.includes('Add tabroost to Cursor? [Y/n]'));
  terminal.stdin.write('\n');
  const guide = `${machine.home}/run/guide.html\n`;
  await until('the browser to be opened', () => machine.has('opened') && machine.read('opened') === guide);
  assert.ok(machine.read('home/run/guide.html').includes(`<code>${machine.home}/extension</code>`));

  age(machine);
  const close = openBrowser(machine);
  await until('init to see the extension', () => screen.includes('The extension is connected'), 60_000);
  assert.deepEqual(await terminal.ended, [0, null]);
  const { status, checks } = await machine.doctor();
  assert.equal(status, 0, JSON.stringify(checks));
  assert.deepEqual([checks['extension.version'].status, checks['crawlio.app'].status], ['ok', 'off']);
  assert.ok(checks['extension.permissions'].evidence.granted.includes('debugger'));
  assert.match(checks['extension.permissions'].detail, /Optional and not granted:.*notifications/);
  assert.equal(checks['extension.profile'].evidence.profiles.length, 1);
  assert.match(await machine.ok(['doctor']), /ok +clients.configs +Set up: Cursor.*No link is broken/s);

  const { command, args, env } = JSON.parse(machine.read('.cursor/mcp.json')).mcpServers.tabroost;
  const client = await machine.client(args, { binary: command, env });
  const site = await Site.start({ '/': '<h1>Lamps</h1>' });
  t.after(() => site.close());
  const code = `return browser.navigate({ url: '${site.url()}' })`;
  assert.match(await client.call('execute', { code }), /heading "Lamps"/);
  await close();
});

test('an extension of another build is named by doctor and by a refused call, and init reloads it', async (t) => {
  const machine = Machine.during(t, { profile: '.config/chromium' });
  await machine.ok(['init']);
  age(machine);
  // Without the stamp, the host takes the folder for none of its own.
  rmSync(machine.path('home/extension/build-id'));
  const close = openBrowser(machine);
  const { status, firstBroken } = await connected(machine);
  assert.deepEqual([status, firstBroken], [1, 'extension.version']);
  assert.match((await machine.run(['call', 'list_tabs', '{"novel": 1}'])).stderr, /another build.*tabroost init/);

  assert.match(await machine.ok(['init']), /The extension is connected/);
  assert.equal((await machine.doctor()).status, 0);
  await close();
});

test('an extension that cannot start says why, to a call and to doctor', async (t) => {
  const machine = Machine.during(t, { profile: '.config/chromium' });
  await machine.ok(['init']);
  machine.file('home/extension/core.wasm', 'damaged');
  rmSync(machine.path('home/extension/build-id'));
  const close = openBrowser(machine);
  const { status, checks } = await connected(machine);
  const cause = /The extension could not start \(.*WebAssembly.*\)\. Reload it/;
  assert.equal(status, 1);
  assert.match(checks['extension.core'].detail, cause);
  assert.match((await machine.run(['call', 'list_tabs'])).stderr, cause);
  await close();
});

test('a client gets no more tools than it takes, and doctor names too many, and a proxy that is gone', async (t) => {
  const machine = Machine.during(t);
  const args = (file) => JSON.parse(machine.read(file)).mcpServers.tabroost.args;
  assert.match(await machine.ok(['init', '--full', '-a', 'devin', '-a', 'cursor']), /takes 100 tools at most/);
  assert.deepEqual([args('.cursor/mcp.json'), args('.config/devin/mcp_config.json')], [['--full'], []]);
  await machine.ok(['init', '--tools', 'snapshot', '-a', 'cursor']);
  assert.deepEqual(args('.cursor/mcp.json'), ['--tools', 'snapshot']);

  machine.file(
    '.config/devin/mcp_config.json',
    JSON.stringify({ mcpServers: { tabroost: { command: BINARY, args: ['--full'] } } }),
  );
  const { port, close } = await takePort();
  await close();
  const { checks } = await machine.doctor({ env: { HTTPS_PROXY: `http://ada:hunter2@127.0.0.1:${port}` } });
  assert.match(checks['clients.configs'].detail, /Devin Desktop: It is offered \d+ tools, and takes 100/);
  assert.equal(checks['network.proxy'].detail, `The proxy 127.0.0.1:${port} does not answer.`);
});

test('after an upgrade in place, the first call has the extension reload, and stored work goes on', async (t) => {
  const machine = Machine.during(t, { profile: '.config/chromium' });
  await machine.ok(['init']);
  age(machine);
  rmSync(machine.path('home/extension/build-id'));
  const close = openBrowser(machine);
  await connected(machine);
  const site = await Site.start({ '/': '<h1>Lamps</h1>' });
  t.after(() => site.close());
  await machine.ok(['watch', site.url()]);
  machine.file('home/extension/build-id', 'earlier');
  assert.match(await machine.ok(['monitors']), /active +ok/);
  assert.equal((await machine.doctor()).status, 0);
  await close();
});
