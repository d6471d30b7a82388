// What earlier releases stored must open in this one. The files under fixtures/ never change.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { fails } from './rig/expect.mjs';
import { Browser, Rig, until, Workspace } from './rig/index.mjs';
import { hostOf } from './rig/processes.mjs';
import { endpoint, storeContents } from './rig/training.mjs';
import { isRunning } from './rig/workspace.mjs';

const rig = await Rig.start();
const order = endpoint();
const FIXTURES = fileURLToPath(new URL('../fixtures/v1/', import.meta.url));
const site = await rig.site({ '/': readFileSync(join(FIXTURES, 'shop.html'), 'utf8'), '/orders': order });
const fixture = (name) =>
  readFileSync(join(FIXTURES, name), 'utf8').replaceAll('shop.invalid', new URL(site.url()).host);

/** Runs in the worker. */
async function plant(documents, version) {
  await new Promise((resolve) => indexedDB.deleteDatabase('tabroost').addEventListener('success', resolve));
  const opening = indexedDB.open('tabroost', version);
  opening.onupgradeneeded = () => ['values', 'sizes'].map((table) => opening.result.createObjectStore(table));
  await new Promise((resolve) => opening.addEventListener('success', resolve));
  const transaction = opening.result.transaction(['values', 'sizes'], 'readwrite');
  for (const [key, document] of Object.entries(documents)) {
    transaction.objectStore('values').put(JSON.stringify(document), key);
    transaction.objectStore('sizes').put(JSON.stringify(document).length, key);
  }
  await new Promise((resolve) => transaction.addEventListener('complete', resolve));
  opening.result.close();
}

async function startWith(documents, version) {
  const worker = await rig.browser.worker();
  await worker.eval(`(${plant})(${documents}, ${version})`);
  await worker.detach();
  const host = await hostOf(rig.workspace);
  await rig.stopWorker();
  await until('its host to end', () => !isRunning(host.pid));
}

/** What the fixtures' profile had set up. */
async function assertSetUp(client) {
  const [monitor] = (await client.json('monitor_page', { action: 'status' })).monitors;
  assert.deepEqual([monitor.monitorId, monitor.selector, monitor.when], ['lamp', '.price', { below: 50 }]);
  const { snapshot } = await client.json('monitor_page', { action: 'check', monitorId: 'lamp' });
  assert.deepEqual([snapshot.health, snapshot.changed, snapshot.value], ['ok', false, 45]);
  assert.match(await client.call('list_schedules'), /"name":"order".*"everyMinutes":525600/);
  assert.match(await client.call('read_script', { name: 'answer' }), /return 42/);
  assert.match(await client.call('get_idle_release'), /120000/);
  assert.match(await client.call('get_seo_intelligence'), /"autoBadge":false/);
  assert.equal((await client.json('run_routine', { name: 'order', params: { name: 'Bo' } })).status, 'passed');
  assert.deepEqual(order.bodies.splice(0), [{ name: 'Bo' }]);
}

test('a store of version 1 opens', async () => {
  await startWith(fixture('store.json'), 1);
  const client = await rig.client();
  await assertSetUp(client);
  assert.match((await client.json('list_alerts')).alerts[0].diff, /\+ text: \$45/);
  const { snapshots } = await client.json('monitor_page', { action: 'results', monitorId: 'lamp' });
  assert.equal(snapshots.length, 3);
  const { steps } = await client.json('save_routine', { name: 'again', runId: 'first' });
  assert.deepEqual(
    steps.map(({ action }) => action),
    ['navigate', 'fill', 'click'],
  );
  await client.call('delete_routine', { name: 'again' });
  assert.match(await client.call('get_crawl_status'), /"completed":1/);
});

test('a change since a baseline of version 1 is found, and from then on links count', async (t) => {
  const shop = site.routes['/'];
  t.after(() => Object.assign(site.routes, { '/': shop }));
  await startWith(fixture('store.json'), 1);
  const client = await rig.client();
  const diffOf = async (address) => {
    site.routes['/'] = `<title>Shop</title><p class="price">$41 <a href="${address}">Terms</a></p>`;
    return (await client.json('monitor_page', { action: 'check', monitorId: 'lamp' })).snapshot.diff;
  };
  assert.match(await diffOf('/one'), /^- text: \$45\n\+ text: \$41/);
  assert.equal(await diffOf('/one'), '');
  assert.match(await diffOf('/two'), /^\+ link: Terms.*\/two/m);
});

test('a bundle and a routine of version 1 open', async () => {
  const [client, outputDir] = [await rig.client(), join(rig.workspace.home, 'artifacts/old')];
  cpSync(join(FIXTURES, 'bundle'), outputDir, { recursive: true });
  const verdict = await client.json('recording_validate_bundle', { outputDir });
  assert.equal(verdict.ok, true, JSON.stringify(verdict));
  await client.call('import_routine', { name: 'old', content: fixture('routine.json') });
  assert.equal((await client.json('run_routine', { name: 'old' })).status, 'passed');
  assert.deepEqual(order.bodies.splice(0), [{ name: 'Ada' }]);
  await client.call('delete_routine', { name: 'old' });
});

test('a routine of version 2 opens', async () => {
  const client = await rig.client();
  await client.call('import_routine', { name: 'orders', content: fixture('../v2/routine.json') });
  assert.deepEqual((await client.json('run_routine', { name: 'orders' })).outputs, { due: '1 Jan 2032' });
  assert.deepEqual(order.bodies.splice(0), [{ name: 'Ada' }, { name: 'Bo' }]);
  await client.call('delete_routine', { name: 'orders' });
});

test('a backup moves what was set up to another profile, and replaces nothing unasked', async (t) => {
  const [file, all] = [
    join(rig.workspace.dir, 'my backup.json'),
    '1 routine, 1 script, 1 schedule, 1 monitor, 2 settings',
  ];
  const kept = await rig.cli(['restore', rig.file('old.json', `\ufeff${fixture('backup.json')}`)]);
  assert.match(kept.stdout, /^Restored nothing\.\nKept as they were, unless you add --replace: routine\/order, /);
  assert.equal((await rig.cli(['restore', 'old.json', '--replace'])).stdout, `Restored ${all}.\n`);
  assert.equal((await rig.cli(['backup', file])).stdout, `Saved ${all} to ${file}.\n`);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.match(readFileSync(file, 'utf8'), /\/hook\?token=a1b2c3d4e5f6"/);
  assert.match((await rig.cli(['backup', rig.file('notes.txt', 'Mine')])).stderr, /exists, and is no backup/);

  const other = new Workspace();
  const browser = new Browser(other, {});
  t.after(() => browser.close().then(() => other.close()));
  await browser.start();
  const restore = (path) => other.run(['restore', path, '--profile-dir', other.profile]);
  const whole = readFileSync(file, 'utf8');
  const mistyped = await other.run(['backup', file, '--profile-dir', other.profile]);
  assert.match(mistyped.stderr, /Nothing was written: this profile has nothing to save.*holds 1 routine/);
  assert.equal(readFileSync(file, 'utf8'), whole);
  const spoilt = (from, to) => restore(other.file('spoilt.json', readFileSync(file, 'utf8').replace(from, to)));
  assert.match((await spoilt('"version": 1', '"version": 2')).stderr, /Nothing was restored: a newer tabroost/);
  assert.match(
    (await spoilt(/"intervalMinutes": [\d.]+/, '"intervalMinutes": 0')).stderr,
    /"monitor\/lamp" cannot be used/,
  );
  assert.match((await spoilt(/.{20}$/s, '')).stderr, /is not JSON: EOF/);
  assert.equal((await restore(file)).stdout, `Restored ${all}.\n`);
  const client = await other.client(['--full', '--profile-dir', other.profile]);
  await assertSetUp(client);

  const withRules = (deny) => spoilt('{', `{ "siteRules": { "deny": ["${deny}"] },`);
  assert.match((await withRules('localhost/admin')).stderr, /Nothing was restored: `siteRules`.*has a path/);
  assert.match((await withRules('localhost')).stdout, /^Restored 1 setting\./);
  assert.match((await withRules('example.com')).stdout, /has other site rules, and keeps them/);
  await fails(client.call('browser_navigate', { url: 'http://localhost:9/' }), 'policy_denied');
  await other.run(['backup', 'rules.json', '--profile-dir', other.profile]);
  assert.deepEqual(JSON.parse(readFileSync(join(other.dir, 'rules.json'))).siteRules.deny, ['localhost']);
  await client.call('delete_routine', { name: 'order' });
  const lesser = await other.run(['backup', 'rules.json', '--profile-dir', other.profile]);
  assert.match(lesser.stdout, /^The earlier backup has 1 routine.* that this lacks, and is now .*rules\.1\.json\./);
  assert.match(readFileSync(join(other.dir, 'rules.1.json'), 'utf8'), /routine\/order/);
  const { stdout } = await other.run(['audit', 'restore', '--profile-dir', other.profile]);
  assert.match(stdout, /restore +ok/);
});

test('a script cannot take a backup', async () => {
  const client = await rig.client();
  await fails(client.call('execute', { code: 'return bridge.send({ type: "backup" })' }), 'invalid_param', /backup/);
});

test('a store from a newer release is refused untouched, and pages still work', async () => {
  await startWith('{}', 99);
  const before = await storeContents(rig);
  const tab = await rig.page(`<button onclick="report('paid', true)">Pay</button>`);
  await tab.call('browser_click', { selector: 'button' });
  assert.equal(await tab.site.event('paid'), true);
  for (const [command, args] of [
    ['list_routines'],
    ['delete_routine', { name: 'order' }],
    ['save_script', { name: 'answer', script: 'return 0' }],
    ['robot_training_start', { url: site.url('/') }],
  ]) {
    await fails(tab.client.call(command, args), 'unsupported', /newer tabroost.*untouched/);
  }
  assert.match((await rig.cli(['restore', 'old.json', '--replace'])).stderr, /newer tabroost.*untouched/);
  assert.equal(await storeContents(rig), before);
});
