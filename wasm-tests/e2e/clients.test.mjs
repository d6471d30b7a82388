// Several clients in one browser, and what is left when they go.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();
const { browser } = rig;

const pages = (...paths) =>
  Object.fromEntries(paths.map((path) => [path, `<title>${path}</title><button>Go</button>`]));
const openOn = async (site) =>
  (await browser.urls())
    .filter((url) => url.startsWith(site.url('/')))
    .map((url) => new URL(url).pathname)
    .sort();
const attachedOn = async (site) => (await browser.attachedUrls()).filter((url) => url.startsWith(site.url('/')));

test('eight clients drive eight tabs at once, with no cross-talk', async () => {
  const html = `<label>Word <input id="word"></label><button onclick="log.append(word.value, ' '); console.log(word.value)">Add</button><p id="log">`;
  const drive = async (number) => {
    const tab = await rig.page(html);
    const words = [1, 2, 3].map((round) => `client${number}-${round}`);
    for (const text of words) {
      await tab.call('browser_type', { label: 'Word', text, clearFirst: true });
      const reply = await tab.call('browser_click', { text: 'Add' });
      assert.deepEqual([...new Set(reply.match(/client\d/g))], [`client${number}`]);
    }
    const { jobId } = await tab.json('execute', { code: 'return 1', background: true });
    assert.equal(await tab.eval('log.textContent'), `${words.join(' ')} `);
    assert.deepEqual(JSON.stringify(await tab.json('list_jobs')).match(/job_\w+/g), [jobId]);
    return (await tab.json('get_connection_status')).connectedTab.tabId;
  };
  assert.equal(new Set(await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(drive))).size, 8);
});

test("another client's tab is taken only by its id", async () => {
  const [site, first, second] = await Promise.all([rig.site(pages('/a')), rig.client(), rig.client()]);
  const { tabId } = await first.json('connect_tab', { url: site.url('/a') });
  await fails(second.call('connect_tab'), 'permission_denied', new RegExp(`tabId ${tabId}`));
  assert.notEqual((await second.json('connect_tab', { url: site.url('/a'), background: true })).tabId, tabId);
  assert.equal((await second.json('connect_tab', { tabId })).tabId, tabId);
});

test("after a killed client the debugger lets go, and our tabs close, but not the person's", async () => {
  const [site, client] = await Promise.all([
    rig.site(pages('/own', '/work', '/session', '/taken', '/shown')),
    rig.client(),
  ]);
  await rig.cdp.send('Target.createTarget', { url: site.url('/own') });
  await until('the tab', async () => (await client.call('list_tabs')).includes('"title":"/own"'));
  await client.call('connect_tab', { url: site.url('/own') });
  const open = (path, active = false) => client.json('create_tab', { url: site.url(path), active, connect: true });
  await open('/work');
  await client.call('agent_session_create', { url: site.url('/session') });
  const taken = await open('/taken');
  await open('/shown', true);
  await browser.skipTime(5000, 'the person to look', () =>
    browser.raise('tabs.onActivated', { tabId: taken.tabId }).then(() => true),
  );
  assert.equal((await attachedOn(site)).length, 5);

  client.process.kill('SIGKILL');
  await until('the debugger to let go', async () => !(await attachedOn(site)).length);
  assert.equal((await openOn(site)).length, 5);
  await browser.skipTime(30_000, 'our tabs to close', async () => (await openOn(site)).length <= 3);
  assert.deepEqual(await openOn(site), ['/own', '/shown', '/taken']);
});

test('a client that dies while the worker is down is tidied up after, and a named one after half an hour', async () => {
  const tab = await rig.page('Unnamed', pages('/named'));
  await rig.cli(['call', 'browser_navigate', JSON.stringify({ url: tab.site.url('/named') })]);
  tab.client.process.kill('SIGSTOP');
  await rig.stopWorker();
  tab.client.process.kill('SIGKILL');
  assert.match((await rig.cli(['call', 'browser_snapshot'])).stdout, /button "Go"/);
  await browser.skipTime(3000, 'the first tab to close', async () => (await openOn(tab.site)).length < 2);
  assert.deepEqual(await attachedOn(tab.site), [tab.site.url('/named')]);
  await browser.skipTime(600_000, 'the other to close', async () => !(await openOn(tab.site)).length);
});

test('an idle tab is released, and the next command goes on where the last stopped', async () => {
  const tab = await rig.page(
    `<button onclick="fetch('/hit'); this.after('Done')">Go</button><script>console.log('early')</script>`,
  );
  assert.deepEqual(await tab.json('get_idle_release'), {
    idleMs: 0,
    enabled: false,
    minimumMs: 60_000,
    defaultMs: 300_000,
  });
  assert.deepEqual(await tab.json('set_idle_release', { idleMs: 5 }), {
    idleMs: 60_000,
    enabled: true,
    minimumMs: 60_000,
    adjusted: true,
  });
  const ref = await tab.ref('button', 'Go');
  const { id } = await tab.json('agent_session_create', { url: tab.site.url('/?held') });
  await browser.skipTime(60_000, 'the release', async () => (await attachedOn(tab.site)).length < 2);
  assert.deepEqual(await attachedOn(tab.site), [tab.site.url('/?held')]);

  assert.match(await tab.call('browser_click', { ref }), /GET \/hit.*text: Done/s);
  assert.equal((await tab.call('get_console_logs', { since: 'all' })).match(/early/g).length, 1);
  assert.match(await tab.call('get_network_requests', { since: 'all' }), /"type":"document"/);
  await tab.call('agent_session_close', { sessionId: id });
  // The worker is stopped through a page, which must not be one that is closing.
  await until('its tab to close', async () => !(await browser.urls()).includes(tab.site.url('/?held')));
  await rig.stopWorker();
  assert.equal((await until('the next worker', () => tab.json('get_idle_release').catch(() => {}))).idleMs, 60_000);
  assert.equal((await tab.json('set_idle_release', { idleMs: 0 })).enabled, false);
});

test('capabilities cover the catalog, and follow the policy and the permissions', async () => {
  const policy = rig.file('policy.json', '{"default": "allow", "deny": ["browser_evaluate"]}');
  const client = await rig.client({ env: { TABROOST_ACTION_POLICY: policy } });
  const { tools, permissions, launched, connected } = await client.json('get_capabilities');
  assert.deepEqual(
    tools.map(({ name }) => name),
    (await client.tools()).map(({ name }) => name),
  );
  const status = (wanted) => tools.find(({ name }) => name === wanted).status;
  assert.deepEqual(['browser_click', 'browser_evaluate', 'monitor_page'].map(status), [
    'available',
    'unavailable',
    'fallback',
  ]);
  assert.deepEqual(
    [permissions.granted.includes('debugger'), permissions.missing.includes('notifications'), launched, connected],
    [true, true, true, false],
  );
});
