import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, refIn } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();

const FORM = `<title>Shop</title><form action="/found"><label>Find <input name="q" id="q"></label><input type="password" name="pin" value="hush-hush"></form>
  <select aria-label="Size" id="size"><option>S<option>L</select><a href="/help">Help</a><p hidden>Unseen</p>
  <div style="position:fixed;left:500px;top:0;width:50px;height:50px" onmousemove="report('moved', true)"></div><div style="height:3000px"></div>`;
const ROUTES = { '/': FORM, '/found': '<title>Found</title>', '/help': '<title>Help</title>' };

async function groups() {
  const worker = await rig.browser.worker();
  const count = async ({ id, title }) => [title, (await chrome.tabs.query({ groupId: id })).length];
  const found = await worker.eval(`chrome.tabGroups.query({}).then((groups) => Promise.all(groups.map(${count})))`);
  await worker.detach();
  return found;
}

test('a session reads and acts in a tab of its own, and keeps what it saw', async () => {
  const tab = await rig.page('<title>Current</title>');
  const site = await rig.site(ROUTES);
  const created = await tab.json('agent_session_create', { url: site.url('/'), viewport: { width: 700, height: 500 } });
  assert.deepEqual(
    [created.id.slice(0, 3), created.title, created.status, created.background],
    ['as_', 'Shop', 'active', true],
  );
  const sessionId = created.id;
  const act = (args) => tab.json('agent_session_action', { sessionId, ...args });
  const value = async (expression) => (await act({ action: 'evaluate', expression })).result.result;

  const { content } = await tab.client.result('agent_session_snapshot', { sessionId, mode: 'all' });
  assert.deepEqual(
    content.map(({ type }) => type),
    ['text', 'image'],
  );
  const { aria } = await tab.json('agent_session_snapshot', { sessionId });
  const { page } = await tab.json('agent_session_status', { sessionId, includePage: true });
  assert.deepEqual(
    [page.links, page.forms[0].fields.map(({ name }) => name)],
    [[{ text: 'Help', href: site.url('/help') }], ['q', 'pin']],
  );
  assert.match(page.textSample, /Help/);
  assert.doesNotMatch(JSON.stringify([page, aria]), /Unseen|hush/);

  const ref = refIn(aria.snapshot, /"Find"/);
  const actions = [
    { action: 'fill', ref, value: 'desk' },
    { action: 'command', command: 'selectAll' },
    { action: 'insertText', target: { selector: '#q' }, text: 'lamp', clearFirst: true },
    { action: 'select', selector: '#size', value: 'L' },
    { action: 'move_mouse', x: 520, y: 20 },
    { action: 'scroll', direction: 'down', amount: 300 },
  ];
  assert.ok((await tab.json('agent_session_batch', { sessionId, actions })).results.every(({ ok }) => ok));
  await site.event('moved');
  assert.deepEqual(await value('[q.value, size.value, scrollY, innerWidth]'), ['lamp', 'L', 300, 700]);
  const sent = await act({ action: 'press', key: 'Enter', ref, turnId: 't1' });
  assert.deepEqual([sent.turnId, sent.session.actionCount], ['t1', 8]);
  assert.equal((await act({ action: 'navigate', url: site.url('/help') })).session.title, 'Help');
  assert.equal(await tab.eval('document.title'), 'Current');

  const { artifacts } = await tab.json('agent_session_artifacts', { sessionId, kind: 'snapshot', includeData: true });
  assert.deepEqual([artifacts.length, artifacts[1].data], [2, aria]);
  assert.equal((await tab.json('agent_session_close', { sessionId })).tabClosed, true);
  await until('the tab to close', async () => !(await rig.browser.urls()).includes(site.url('/help')));
  await fails(act({ action: 'key', key: 'a' }), 'target_closed', /has ended/);
  assert.equal((await tab.json('agent_session_list')).count, 0);
  assert.equal((await tab.json('agent_session_list', { includeClosed: true })).sessions[0].status, 'closed');
});

test('a failure names its action, and bad input does nothing', async () => {
  const [site, client] = await Promise.all([rig.site(ROUTES), rig.client()]);
  await fails(client.call('agent_session_create'), 'invalid_param', /url/);
  const { id: sessionId } = await client.json('agent_session_create', { url: site.url('/'), sessionId: 'mine' });
  await fails(client.call('agent_session_create', { url: site.url('/'), sessionId }), 'invalid_param', /open session/);
  const batch = (actions, continueOnError) =>
    client.json('agent_session_batch', { sessionId, actions, continueOnError });
  const [type, boom] = [
    { action: 'type', selector: '#q', text: 'x' },
    { action: 'evaluate', expression: 'boom()' },
  ];
  await fails(batch([type, { action: 'key' }]), 'invalid_param', /Action 1: `key`.*Nothing was done/);
  await fails(batch([type, boom, type]), 'script_error', /Action 1/);
  assert.equal((await client.json('agent_session_status', { sessionId })).session.status, 'error');
  const { results, session } = await batch([boom, { action: 'evaluate', expression: 'q.value' }], true);
  assert.deepEqual([results[0].ok, results[1].result.result, session.status], [false, 'x', 'active']);
  assert.equal((await (await rig.client()).json('agent_session_list')).count, 0);
  await fails(client.call('agent_session_status', { sessionId: 'other' }), 'not_found');
});

test("its tabs form a group, outlive the worker, and end as it decides, but the person's stay", async () => {
  const [site, client] = await Promise.all([rig.site(ROUTES), rig.client()]);
  await rig.cdp.send('Target.createTarget', { url: site.url('/found') });
  const own = await until('the tab', async () =>
    (await client.json('list_tabs')).tabs.find(({ title }) => title === 'Found'),
  );
  const { id: sessionId, tabId: first } = await client.json('agent_session_create', {
    url: site.url('/'),
    name: 'Prices',
  });
  const { tabId: second, session } = await client.json('agent_session_create_tab', {
    sessionId,
    url: site.url('/help'),
  });
  assert.equal(session.title, 'Help');
  assert.equal((await client.json('agent_session_claim_tab', { sessionId, tabId: own.id })).group.tabs.length, 3);
  await fails(client.call('agent_session_create', { tabId: own.id }), 'permission_denied', /belongs to the session/);
  assert.deepEqual(await groups(), [['Prices', 2]]);

  await rig.stopWorker();
  await until('the next worker', () =>
    client.json('agent_session_name', { sessionId, name: 'Flights' }).catch(() => {}),
  );
  assert.deepEqual(await groups(), [['Flights', 2]]);
  const finalize = (tabId) =>
    client.json('agent_session_finalize', { sessionId, keep: [{ tabId, status: 'deliverable' }] });
  await fails(finalize(1), 'invalid_param', /Nothing was closed/);
  assert.deepEqual((await finalize(second)).result, {
    handoff: [],
    deliverable: [second],
    released: [own.id],
    closed: [first],
  });
  await until('the tab to close', async () => !(await rig.browser.urls()).includes(site.url('/')));
  assert.deepEqual([await groups(), await rig.browser.attachedUrls()], [[], []]);
  assert.deepEqual((await client.json('list_tabs')).tabs.map(({ title }) => title).sort(), ['Found', 'Help']);
});
