// The life of a browser: launched, shared, lost, upgraded and closed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { Browser, until, Workspace } from './rig/index.mjs';
import { Site } from './rig/site.mjs';

const LAUNCH = ['--launch', '--headless', '--profile-dir'];
const launch = (workspace) => workspace.client(['--full', ...LAUNCH, workspace.profile]);
const works = (client) => client.call('list_tabs');

async function running(t, workspace) {
  const browser = new Browser(workspace, {});
  t.after(() => browser.close());
  await browser.start();
  return browser;
}

/** Makes the profile's copy of the extension that of another build, which answers every call with `old`. */
function plantOldBuild(workspace) {
  const folder = join(workspace.profile, 'Tabroost/extension');
  const worker = `
    const port = chrome.runtime.connectNative('com.tabroost.host');
    const welcome = (conn) => port.postMessage({ conn, message: { welcome: { version: '0.0.1', build: 'old' } } });
    welcome(0);
    port.onMessage.addListener(({ conn, message: { hello, call } }) => {
      if (hello) welcome(conn);
      if (call) port.postMessage({ conn, message: { reply: { id: call.id, result: { Ok: { content: [{ text: 'old' }] } } } } });
    });`;
  writeFileSync(join(folder, 'worker.js'), worker);
  writeFileSync(join(folder, 'build-id'), 'old');
  return folder;
}

test('clients share one launched browser, which outlives a killed one and closes after the last', async (t) => {
  const workspace = Workspace.during(t, { profile: "Zoë's profile" });
  const [first, second] = await Promise.all([launch(workspace), launch(workspace)]);
  await Promise.all([works(first), works(second)]);
  const pid = workspace.browserPid();
  assert.ok(pid);

  for (const client of [first, second]) client.process.kill('SIGKILL');
  const third = await launch(workspace);
  await works(third);
  assert.equal(workspace.browserPid(), pid);

  process.kill(pid, 'SIGKILL');
  await until('a call to launch it again', () =>
    works(third).catch((error) => assert.equal(error.code, 'disconnected')),
  );
  assert.notEqual(workspace.browserPid(), pid);

  await third.close();
  await until('the browser to close', () => !workspace.browserPid());
});

test('a headless browser opens a tab when it has none, at its start and after its last was closed', async (t) => {
  const workspace = Workspace.during(t);
  const [client, site] = [await launch(workspace), await Site.start({ '/': '<h1>Shop</h1>' })];
  t.after(() => site.close());
  const pids = [];
  for (const _ of ['first', 'second']) {
    assert.match(await client.call('browser_navigate', { url: site.url('/') }), /heading "Shop"/);
    pids.push(workspace.browserPid());
    const { tabs } = await client.json('list_tabs');
    assert.equal(tabs.length, 1);
    await client.call('close_tab', { tabId: tabs[0].id });
  }
  assert.equal(pids[0], pids[1]);
  await client.close();
});

test('a named client keeps its browser between calls', async (t) => {
  const [named, unnamed] = [Workspace.during(t), Workspace.during(t)];
  assert.equal((await named.run(['call', 'list_tabs', ...LAUNCH, named.profile])).status, 0);
  const pid = named.browserPid();

  // A browser that is left later and closes shows that enough time has passed.
  const client = await launch(unnamed);
  await works(client);
  await client.close();
  await until('the other browser to close', () => !unnamed.browserPid());

  assert.equal((await named.run(['call', 'list_tabs', '--profile-dir', named.profile])).status, 0);
  assert.equal(named.browserPid(), pid);
});

test('`browser` holds its profile until a signal, and clients ride out restarts', async (t) => {
  const workspace = Workspace.during(t);
  const browser = await running(t, workspace);
  const client = await workspace.client(['--full', '--profile-dir', workspace.profile]);
  await works(client);
  const twice = await workspace.run(['browser', '--headless', '--profile-dir', workspace.profile]);
  assert.equal(twice.status, 1);
  assert.match(twice.stderr, /already runs/);

  await browser.stopWorker();
  await until('the worker to return', () => works(client).catch((error) => assert.equal(error.code, 'disconnected')));

  assert.equal(await browser.stop(), 0);
  assert.equal(workspace.browserPid(), undefined);
  await browser.start();
  await works(client);
});

test('a host that outlives its browser is waited for, and one that stays means a browser on the profile', async (t) => {
  const workspace = Workspace.during(t);
  const browser = await running(t, workspace);
  const run = join(workspace.home, 'run');
  const socket = readdirSync(run).find((name) => name.endsWith('.sock') && !name.includes('keeper'));
  await browser.stop();
  rmSync(join(run, socket), { force: true });
  const host = createServer().listen(join(run, socket)).unref();
  await once(host, 'listening');

  const refused = await workspace.run(['browser', '--headless', '--profile-dir', workspace.profile]);
  assert.match(refused.stderr, /already runs/);

  host.once('connection', (client) => {
    host.close();
    client.destroy();
  });
  await browser.start();
  await works(await workspace.client(['--full', '--profile-dir', workspace.profile]));
});

test("another build's worker never serves a call, whether it is running or cached", async (t) => {
  const workspace = Workspace.during(t);
  const browser = await running(t, workspace);
  const runOldBuild = async () => {
    await browser.cdp.send('Extensions.loadUnpacked', { path: plantOldBuild(workspace) });
    await until('the old build', () =>
      works(witness).then(
        (text) => text === 'old',
        () => false,
      ),
    );
  };
  const connect = () => workspace.client(['--full', '--profile-dir', workspace.profile]);
  const witness = await connect();
  await works(witness);

  await runOldBuild();
  assert.notEqual(await works(await connect()), 'old');

  await runOldBuild();
  await browser.stop();
  await browser.start();
  assert.notEqual(await works(witness), 'old');
});
