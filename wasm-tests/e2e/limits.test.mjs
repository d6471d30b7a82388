// The limits of docs/troubleshooting.md that no other file tests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { FakeExtension, Rig, Workspace } from './rig/index.mjs';
import { Journal } from './rig/waiting.mjs';

const rig = await Rig.start();

const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);

/** Starts the calls, none of which can end, and gives the first failure. */
const firstRefusal = (count, call) => Promise.race(Array.from({ length: count }, call));

test('arguments that nest too deeply are refused, however deep they are', async () => {
  const client = await rig.client();
  const save = (depth) => client.call('import_routine', { name: 'deep', content: nested(depth) });
  await fails(save(99), 'invalid_param', /`content` has no list/);
  for (const depth of [100, 125, 2000]) await fails(save(depth), 'limit_exceeded', /more than 100 levels/);
});

test('arguments may be longer than the 16 MiB that the MCP library reads by default', async (t) => {
  const workspace = Workspace.during(t);
  const client = await workspace.client(['--profile-dir', workspace.profile]);
  await fails(client.call('search', { query: 'x'.repeat(2 ** 24) }), 'invalid_param', /`query`/);
});

test('a client may have 1,000 calls open', async (t) => {
  const workspace = Workspace.during(t);
  new FakeExtension(workspace);
  const client = await workspace.client(['--full', '--profile-dir', workspace.profile]);
  await fails(
    firstRefusal(1001, () => client.call('list_tabs')),
    'limit_exceeded',
    /1000 calls open/,
  );
});

test('a tab queues 200 actions', async () => {
  const asked = new Journal();
  const tab = await rig.page('', { '/never': () => asked.add(true) });
  const stuck = tab.client.call('browser_navigate', { url: tab.site.url('/never'), timeoutMs: 120_000 });
  await asked.find('the request', Boolean);
  const press = () => tab.call('browser_press_key', { key: 'a', timeoutMs: 120_000 });
  await fails(firstRefusal(200, press), 'limit_exceeded', /200 actions are queued/);
  tab.client.process.kill();
  await assert.rejects(stuck);
});

test("a client's tabs are counted, also while they open, and closing one makes room", async () => {
  const [site, client] = await Promise.all([rig.site({ '/': '' }), rig.client({ env: { TABROOST_MAX_TABS: '2' } })]);
  const open = () => client.json('create_tab', { url: site.url('/') });
  const tabs = await Promise.all([1, 2, 3].map(() => open().catch((error) => error)));
  assert.deepEqual(
    tabs.flatMap(({ code }) => code ?? []),
    ['limit_exceeded'],
  );
  await fails(open(), 'limit_exceeded', /opened 2 tabs.*close_tab/);
  await client.call('close_tab', { tabId: tabs.find(({ tabId }) => tabId).tabId });
  await open();
});

test('16 scripts run at once, and more wait their turn without using up their time', async () => {
  const client = await rig.client();
  const start = () => client.json('execute', { code: 'for (;;) await sleep(10_000)', background: true });
  const [{ jobId }] = await Promise.all(Array.from({ length: 16 }, start));
  const waiting = await client.json('execute', { code: 'return 6 * 7', timeoutMs: 3000 });
  assert.equal((await client.json('get_job_result', { jobId: waiting.jobId })).queued, true);
  await client.call('cancel_job', { jobId });
  assert.equal((await client.json('get_job_result', { jobId: waiting.jobId, waitMs: 20_000 })).value, 42);
  for (const job of (await client.json('list_jobs')).jobs) await client.call('cancel_job', { jobId: job.jobId });
});
