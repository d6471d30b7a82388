// Chrome lets no debugger into a page in which another extension shows a frame.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { Person } from './rig/person.mjs';

/** Runs in the other extension. A page chooses by its `data-menu` when the frame comes. */
function addMenus() {
  const when = document.querySelector('[data-menu]')?.dataset.menu;
  const add = () => {
    const frame = document.createElement('iframe');
    frame.style = 'position: fixed; inset: 0; width: 100%; height: 100%; pointer-events: none';
    frame.onload = () => document.dispatchEvent(new Event(frame.hasAttribute('srcdoc') ? 'menu-gone' : 'menu-shown'));
    if (when !== 'script') frame.src = chrome.runtime.getURL('menu.html');
    const host = document.documentElement.appendChild(document.createElement('div'));
    const root = host.attachShadow({ mode: 'closed' });
    root.append(frame);
    if (when === 'removal') new MutationObserver(add).observe(root, { childList: true });
    if (when === 'script') frame.contentWindow.location = chrome.runtime.getURL('menu.html');
  };
  if (when === 'focus') addEventListener('focusin', add);
  else if (when) add();
}

const folder = mkdtempSync(join(tmpdir(), 'other-extension-'));
after(() => rmSync(folder, { recursive: true }));
const matches = ['http://*/*'];
const manifest = {
  manifest_version: 3,
  name: 'Menus',
  version: '1',
  content_scripts: [{ matches, js: ['page.js'], all_frames: true }],
  web_accessible_resources: [{ matches, resources: ['menu.html'] }],
};
writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
writeFileSync(join(folder, 'menu.html'), 'Saved logins');
writeFileSync(join(folder, 'page.js'), `(${addMenus})()`);
const rig = await Rig.start({ chromeArgs: [`--load-extension=${folder}`] });

const TELL = `<script>
  let shown = 0;
  document.addEventListener('menu-shown', () => report('shown', ++shown));
  document.addEventListener('menu-gone', () => report('gone', true));
</script>`;
const form = (when) => `<form data-menu="${when}" method="post" action="/join"><label>Email <input name="email"></label>
  <label>Team <input name="team"></label><label><input type="checkbox" name="news"> News</label><button>Join</button></form>${TELL}`;

function joining() {
  const bodies = [];
  const route = async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Joined</h1>');
  };
  return { bodies, routes: { '/join': route } };
}

for (const [where, html] of [
  ['a page', form('focus')],
  ["another site's frame", '<iframe src="{{crossUrl}}/form" width="600" height="200"></iframe>'],
]) {
  test(`a form in ${where} is sent once and whole, though each focus brings a menu`, async () => {
    const { bodies, routes } = joining();
    const tab = await rig.page(html, { ...routes, '/form': form('focus') });
    const join = await tab.ref('button', 'Join');
    await tab.call('browser_type', { label: 'Email', text: 'ada@example.test' });
    await tab.call('browser_type', { label: 'Team', text: 'Design', slowly: true });
    assert.match(await tab.call('browser_click', { text: 'News' }), /checked/);
    assert.match(await tab.call('browser_click', { ref: join }), /Joined/);
    assert.deepEqual(bodies, ['email=ada%40example.test&team=Design&news=on']);
  });
}

for (const when of ['load', 'script']) {
  test(`a tab that has such a frame already (by ${when}) is taken as it is`, async () => {
    const site = await rig.site({ '/': form(when) });
    await rig.cdp.send('Target.createTarget', { url: site.url('/') });
    await site.event('shown');
    await (await Person.at(rig.cdp, site.url('/'))).paste('[name=team]', 'Unsaved');
    const client = await rig.client();
    const { id: tabId } = (await client.json('list_tabs')).tabs.find(({ url }) => url === site.url('/'));
    await client.call('connect_tab', { tabId });
    assert.match(await client.call('browser_snapshot'), /Unsaved/);
    await site.event('gone');
    const before = site.events.length;
    await client.call('disconnect_tab');
    await until('the frame to be back', () => site.events.slice(before).some(({ name }) => name === 'shown'));
  });
}

test('a form is sent though each removal of the frame brings another', async () => {
  const { bodies, routes } = joining();
  const tab = await rig.page(form('removal'), routes);
  await tab.site.event('shown');
  await tab.call('browser_type', { label: 'Email', text: 'ada' });
  assert.match(await tab.call('browser_click', { text: 'Join' }), /Joined/);
  assert.deepEqual(bodies, ['email=ada&team=']);
});

test('site rules, mocks, the console and the history outlast the cut', async () => {
  const policy = rig.file('policy.json', JSON.stringify({ sites: { deny: ['localhost'] } }));
  const html = `${form('focus')}<a href="{{crossUrl}}/bank">Bank</a><script>console.log('Only once')</script>`;
  const tab = await rig.page('First', { '/form': html }, { env: { TABROOST_ACTION_POLICY: policy } });
  await tab.call('browser_navigate', { url: tab.site.url('/form') });
  await tab.call('browser_intercept', {
    patterns: [{ urlPattern: '*/mocked', action: 'mock', mockResponse: { body: 'Mocked' } }],
  });
  await tab.call('browser_type', { label: 'Email', text: 'ada' });
  await tab.site.event('gone');
  assert.equal(await tab.eval(`fetch('/mocked').then((answer) => answer.text())`), 'Mocked');
  assert.equal((await tab.call('get_console_logs')).match(/Only once/g).length, 1);
  await fails(tab.call('browser_navigate', { url: tab.site.crossUrl('/bank') }), 'policy_denied');
  assert.match(await tab.call('browser_go_back'), /First/);
});

test('such a page is watched and crawled', async () => {
  const page = (price) => `<h1 data-menu="load">Lamp</h1><p>Costs ${price}</p><a href="/more">Second page</a>`;
  const [site, client] = [await rig.site({ '/': page(42), '/more': page(7) }), await rig.client()];
  const { monitor } = await client.json('monitor_page', { action: 'start', url: site.url('/'), intervalMinutes: 600 });
  site.routes['/'] = page(35);
  assert.match(await client.call('monitor_page', { action: 'check', monitorId: monitor.monitorId }), /Costs 35/);
  await client.call('start_crawl', { url: site.url('/'), delayMs: 0 });
  await until('the crawl', async () => (await client.json('get_crawl_status')).state === 'completed');
  assert.equal((await client.json('get_crawl_status')).counts.completed, 2);
});

test('a task that a person shows there is replayed', async () => {
  const { bodies, routes } = joining();
  const [site, client] = [await rig.site({ '/': form('focus'), ...routes }), await rig.client()];
  const { runId } = await client.json('robot_training_start', { url: site.url('/') });
  const person = await Person.at(rig.cdp, site.url('/'));
  await person.type('[name=email]', 'ada@example.test');
  await person.type('[name=team]', 'Design');
  await person.click('button');
  await person.sees('h1', 'Joined');
  await client.call('robot_training_stop', { runId });
  await client.call('save_routine', { name: 'join', runId });
  const run = await client.json('run_routine', { name: 'join', params: { email: 'bo@example.test', team: 'Sales' } });
  assert.equal(run.status, 'passed', JSON.stringify(run));
  assert.deepEqual(bodies, ['email=ada%40example.test&team=Design', 'email=bo%40example.test&team=Sales']);
});
