import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { keyboardAt, openOwnPage } from './rig/own-pages.mjs';

const rig = await Rig.start();
const PAY = `<title>Ledger</title><p>Balance overdrawn</p><button onclick="report('paid', true)">Pay</button>
  <script>console.log('Balance overdrawn')</script>`;

let policies = 0;
const under = (policy) => ({
  env: { TABROOST_ACTION_POLICY: rig.file(`policy-${++policies}.json`, JSON.stringify(policy)) },
});
const denied = (call, pattern) => fails(call, 'policy_denied', pattern);
const isQuestion = (target) => target.url.endsWith('/approve.html');
const redirect = (location) => (_, response) => response.writeHead(307, { location }).end();

/** A site that counts the requests for `/hit`. */
async function bank() {
  const site = await rig.site({ '/': PAY });
  site.hits = 0;
  site.routes['/hit'] = (_, response) => {
    site.hits += 1;
    response
      .writeHead(200, { 'content-type': 'text/html', 'access-control-allow-origin': '*' })
      .end('Balance overdrawn');
  };
  return site;
}

/** Opens a tab as the person would, and gives its id once it has loaded. */
async function personOpens(url) {
  const { targetId } = await rig.cdp.send('Target.createTarget', { url });
  const page = await rig.cdp.attach((target) => target.targetId === targetId);
  await until('the page', () => page.eval(`location.href === '${url}' && document.readyState === 'complete'`));
  const { tabs } = await (await rig.client()).json('list_tabs');
  return tabs.find((tab) => tab.url === url).id;
}

test('no route sends a request to a denied site', async () => {
  const site = await bank();
  const url = site.crossUrl('/hit');
  const html = `<a href="${url}">Go</a><iframe src="${url}"></iframe><img src="${url}">
    <a href="${url}" target="_blank">Apart</a><button onclick="window.open('${site.crossUrl('/')}')">Pop</button>`;
  const tab = await rig.page(html, { '/away': redirect(url) }, under({ sites: { deny: ['localhost'] } }));
  const away = tab.site.url('/away');
  for (const [name, args] of [
    ['browser_navigate', { url }],
    ['browser_navigate', { url: away }],
    ['browser_click', { text: 'Go' }],
    ['browser_click', { text: 'Go', button: 'middle' }],
    ['browser_click', { text: 'Apart' }],
    ['browser_click', { text: 'Pop' }],
    ['create_tab', { url: away, connect: false }],
    ['connect_tab', { url }],
    ['execute', { code: `await smart.navigate('${url}')` }],
    ['replay_request', { url }],
    ['replay_request', { url: away, followRedirects: true }],
    ['download_file', { url: away }],
    ['send_cdp', { method: 'Page.navigate', params: { url } }],
    ['start_crawl', { url }],
    ['monitor_page', { action: 'start', url }],
    ['monitor_page', { action: 'start', url: tab.site.url('/'), webhook: url }],
  ]) {
    await denied(tab.call(name, args), /localhost:\d+ is denied/);
  }
  assert.equal(await tab.eval(`fetch('${url}').then(() => 'sent', () => 'stopped')`), 'stopped');
  await tab.call('import_routine', { name: 'peek', content: { steps: [{ action: 'navigate', url: away }] } });
  assert.match(await tab.call('run_routine', { name: 'peek' }), /policy_denied/);

  await rig.stopWorker();
  const outside = await tab.outside();
  assert.equal(await outside.eval(`fetch('${url}').then(() => 'sent', () => 'stopped')`), 'stopped');
  assert.equal(site.hits, 0);
});

const NEW_TABS = (url, detour) => `<form method="post" target="_blank" action="${url}"><button>Post</button></form>
  <button onclick="window.open('${url}', '_blank', 'noopener')">Open</button>
  <button onclick="window.open('${detour}')">Detour</button>
  <button onclick="window.open().location = '${url}'">Blank first</button>`;

test('a tab that a form or a script opens sends a closed site nothing, by any list', async () => {
  const site = await bank();
  const url = site.url('/hit').replace('127.0.0.1', 'www.bank.localhost');
  const all = ['Post', 'Open', 'Detour', 'Blank first'];
  for (const [sites, buttons] of [
    [{ deny: ['bank.localhost'] }, all],
    [{ deny: [`http://bank.localhost:${new URL(url).port}`] }, ['Post']],
    [{ allow: ['127.0.0.1', 'bank.localhost'] }, ['Post', 'Detour']],
    [{ ask: ['bank.localhost'] }, ['Post']],
    [{ readOnly: ['bank.localhost'] }, ['Post']],
  ]) {
    const tab = await rig.page(NEW_TABS(url, '/away'), { '/away': redirect(url) }, under({ sites }));
    for (const text of buttons) await denied(tab.call('browser_click', { text }), /www\.bank\.localhost/);
    assert.equal(site.hits, 0, JSON.stringify(sites));
  }
  await personOpens(url);
  assert.equal(site.hits, 1, "the person's own new tab is free");
});

test('a tab that opens on an open site works as ever', async () => {
  const site = await bank();
  const sites = { deny: ['bank.localhost'], allow: ['127.0.0.1', 'foodbank.localhost'] };
  const tab = await rig.page(
    NEW_TABS(site.url('/hit').replace('127.0.0.1', 'foodbank.localhost')),
    {},
    under({ sites }),
  );
  assert.match(await tab.call('browser_click', { text: 'Post' }), /opened new tab/);
  await until('the form', () => site.hits === 1);
});

test('a service worker is no way round the rules, and has its page back when they are gone', async () => {
  const site = await bank();
  site.routes['/sw.js'] = `onactivate = (event) => event.waitUntil(clients.claim());
    onfetch = (event) => event.respondWith(event.request.url.endsWith('/who') ? new Response('worker') : fetch(event.request));`;
  site.routes['/who'] = 'server';
  site.routes['/away'] = redirect(site.crossUrl('/hit'));
  site.routes['/app'] = `<a href="{{crossUrl}}/hit">Go</a>
    <form method="post" action="{{crossUrl}}/hit"><button>Pay</button></form>
    <script>window.served = new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = resolve));
    navigator.serviceWorker.register('/sw.js')</script>`;
  const plain = await rig.client();
  for (const url of [site.crossUrl('/app'), site.url('/app')]) {
    await plain.call('browser_navigate', { url });
    await plain.call('browser_evaluate', { expression: 'served.then(() => true)' });
  }
  const { connectedTabId: tabId } = await plain.json('list_tabs');
  const who = (client) =>
    client.call('browser_evaluate', { tabId, expression: `fetch('/who').then((response) => response.text())` });
  const reader = await rig.client({ args: ['--full', '--read-only'] });
  await reader.call('browser_snapshot', { tabId });
  assert.match(await who(plain), /worker/);

  const ruled = await rig.client(under({ sites: { deny: ['localhost'] } }));
  await ruled.call('connect_tab', { tabId });
  assert.deepEqual(await ruled.json('bypass_service_worker', { enabled: false }), { bypassing: true });
  await ruled.call('send_cdp', { method: 'Network.setBypassServiceWorker', params: { bypass: false } });
  const expression = `fetch('${site.crossUrl('/hit')}').then(() => 'sent', () => 'stopped')`;
  assert.match(await ruled.call('browser_evaluate', { expression }), /stopped/);
  await denied(ruled.call('replay_request', { url: '/away', followRedirects: true }));
  await denied(ruled.call('browser_click', { text: 'Go' }));
  await denied(ruled.call('browser_click', { text: 'Pay' }));
  assert.equal(site.hits, 0);

  await ruled.call('disconnect_tab');
  await until('the service worker', async () => /worker/.test(await who(plain)));
});

test("a WebSocket to a denied site is not opened, unless the page is that site's and the person went there", async () => {
  const site = await bank();
  site.routes['/socket'] = { socket: () => (site.hits += 1) };
  const connect = (url) => `new Promise((resolve) => {
    const socket = new WebSocket('${url.replace('http', 'ws')}');
    [socket.onopen, socket.onerror] = [() => resolve('opened'), () => resolve('failed')];
  })`;
  const [toDenied, toOwn] = [connect(site.crossUrl('/socket')), connect(site.url('/socket'))];
  const tabId = await personOpens(site.url('/'));
  const deny = ['[::1]', '*.0.0.9', site.crossUrl('').replace('//', '//*.')];
  const client = await rig.client(under({ sites: { deny } }));
  await client.call('connect_tab', { tabId });
  const evaluate = (expression) => client.call('browser_evaluate', { expression });
  const throttling = { offline: false, latency: 1, downloadThroughput: -1, uploadThroughput: -1 };
  for (const [name, args] of [
    ['browser_snapshot'],
    ['emulate_network', { preset: 'wifi' }],
    ['emulate_network'],
    ['send_cdp', { method: 'Network.emulateNetworkConditions', params: throttling }],
    ['browser_reload'],
  ]) {
    await client.call(name, args);
    assert.match(await evaluate(toDenied), /failed/, name);
  }
  assert.equal(site.hits, 0);
  assert.match(await evaluate(toOwn), /opened/);
  await client.call('emulate_network', { preset: 'offline' });
  assert.match(await evaluate(`fetch('/hit').catch(() => ['failed', navigator.onLine].join())`), /failed,false/);
  await client.call('emulate_network');
  assert.match(await evaluate(`fetch('/').then(() => ['sent', navigator.onLine].join())`), /sent,true/);

  site.routes['/live'] = `<script>${toDenied}.then((outcome) => report('live', outcome))</script>`;
  const other = await rig.site({ '/': site.routes['/live'] });
  await evaluate(`document.body.innerHTML = '<iframe src="${other.crossUrl('/')}"></iframe>'`);
  assert.equal(await other.event('live'), 'failed');
  const page = await rig.cdp.attach(({ url }) => url === site.url('/'));
  await page.send('Page.navigate', { url: site.crossUrl('/live') });
  assert.equal(await site.event('live'), 'opened');
  await client.call('browser_navigate', { url: site.url('/live') });
  await site.event('live', (outcome) => outcome === 'failed');
});

test('a denied tab is neither listed nor read, a denied frame is withheld, and leaving is allowed', async () => {
  const site = await bank();
  site.routes['/outer'] = '<h1>News</h1><div id="box"><iframe src="{{crossUrl}}/"></iframe></div>';
  const [tabId, outer] = [await personOpens(site.crossUrl('/')), await personOpens(site.url('/outer'))];
  const client = await rig.client(under({ sites: { allow: ['127.0.0.1'] } }));
  for (const name of ['connect_tab', 'switch_tab', 'close_tab', 'browser_snapshot', 'get_cookies']) {
    await denied(client.call(name, { tabId }), /not among the sites/);
  }
  await client.call('connect_tab', { tabId: outer });
  assert.match(await client.call('browser_snapshot'), /News.*withheld/s);
  const reads = 'list_tabs get_user_tabs get_targets get_frame_tree get_console_logs get_page_content capture_page';
  for (const name of reads.split(' ')) assert.doesNotMatch(await client.call(name), /overdrawn|Ledger/, name);
  const { frames } = await client.json('get_frame_tree');
  await denied(client.call('switch_to_frame', { frameId: frames.find(({ withheld }) => withheld).frameId }));
  await denied(client.call('take_screenshot'), /browser_reload/);
  await denied(client.call('browser_click', { selector: 'iframe' }));
  await denied(client.call('browser_click', { x: 40, y: 120 }));
  await client.call('browser_reload');
  site.routes['/away'] = redirect(site.crossUrl('/hit'));
  await denied(client.call('replay_request', { url: '/away', followRedirects: true }));
  await denied(client.call('download_file', { url: '/away' }));
  assert.equal(site.hits, 0);
  site.routes['/away'] = redirect(site.sameSiteUrl('/'));
  assert.match(readFileSync((await client.json('download_file', { url: '/away' })).path, 'utf8'), /Ledger/);
  await client.call('take_screenshot');

  assert.doesNotMatch(await client.call('browser_navigate', { tabId, url: 'about:blank' }), /overdrawn/);
  assert.doesNotMatch(await client.call('get_console_logs', { tabId }), /overdrawn/);
  await denied(client.call('browser_go_back', { tabId }));
});

test('--read-only does not send a form again by reloading its answer', async () => {
  const site = await bank();
  site.routes['/form'] = '<form method="post" action="/hit"><button>Pay</button></form>';
  const writer = await rig.client();
  await writer.call('browser_navigate', { url: site.url('/form') });
  await writer.call('browser_click', { text: 'Pay' });
  const { connectedTabId: tabId } = await writer.json('list_tabs');
  const reader = await rig.client({ args: ['--full', '--read-only'] });
  await denied(reader.call('browser_reload', { tabId, resend: true }), /read-only/);
  assert.equal(site.hits, 1);
});

test('a read-only site, and --read-only, can be read and not written to', async () => {
  const site = await bank();
  const ruled = await rig.client(under({ sites: { readOnly: [site.url('')] } }));
  for (const client of [ruled, await rig.client({ args: ['--full', '--read-only'] })]) {
    assert.match(await client.call('browser_navigate', { url: site.url('/') }), /Balance overdrawn/);
    for (const [name, args] of [
      ['browser_click', { text: 'Pay' }],
      ['browser_evaluate', { expression: "report('paid', true)" }],
      ['execute', { code: "await smart.click('button')" }],
      ['send_cdp', { method: 'Runtime.evaluate', params: { expression: "report('paid', true)" } }],
      ['replay_request', { url: '/hit', method: 'POST' }],
      ['set_cookie', { name: 'a', value: 'b' }],
    ]) {
      await denied(client.call(name, args), /read-only/);
    }
    const expect = { expression: "report('paid', true)" };
    await client.result('browser_scroll', { deltaY: 1, expect, verificationWaitMs: 50 });
  }
  site.routes['/outer'] = `<iframe src="${site.url('/')}"></iframe>`;
  assert.match(await ruled.call('browser_navigate', { url: site.sameSiteUrl('/outer') }), /Balance overdrawn/);
  await denied(ruled.call('browser_click', { text: 'Pay' }), /read-only/);
  await ruled.call('browser_evaluate', {
    expression: `fetch('${site.url('/hit')}', { method: 'POST' }).catch(String)`,
  });
  await ruled.call('browser_navigate', { url: 'about:blank' });
  await ruled.call('add_init_script', { script: "onload = () => report('paid', true)" });
  await denied(ruled.call('browser_navigate', { url: site.url('/') }), /reset_tab/);
  assert.deepEqual([site.events, site.hits], [[], 0]);
});

test('ask waits for the person, whose answer holds for one client', async () => {
  const site = await bank();
  const options = under({ sites: { ask: ['localhost'] } });
  const url = site.crossUrl('/hit');
  const tab = await rig.page('', { '/away': redirect(url) }, options);
  await fails(tab.call('browser_navigate', { url, timeoutMs: 1000 }), 'permission_denied', /awaits the person/);
  assert.equal(site.hits, 0);
  const waiting = tab.call('browser_navigate', { url: tab.site.url('/away') });
  const window = await keyboardAt(rig.cdp, isQuestion);
  await window.sees('rig asks to use this site');
  await window.photograph('approve');
  assert.equal(await window.eval('chrome.action.getBadgeText({})'), '?');
  assert.equal(await window.eval('document.activeElement.localName'), 'body');
  await window.press('Allow').catch(() => {}); // the window closes under the key
  assert.match(await waiting, /Balance overdrawn/);

  const dashboard = await openOwnPage(rig.cdp, 'dashboard');
  const refused = denied((await rig.client(options)).call('browser_navigate', { url }), /has refused/);
  await dashboard.press('Refuse');
  await refused;
  assert.equal(await dashboard.eval('chrome.action.getBadgeText({})'), '');
  assert.equal(site.hits, 1);
});

test('an approval that comes while a redirect is under way counts for it', async () => {
  const site = await bank();
  const url = site.crossUrl('/hit');
  let held;
  const hold = (_, response) => {
    held = response;
  };
  const tab = await rig.page('', { '/away': hold }, under({ sites: { ask: ['localhost'] } }));
  const isAsking = async () => (await rig.cdp.targets()).some(isQuestion);
  await until('earlier questions to close', async () => !(await isAsking()));
  await fails(tab.call('browser_navigate', { url, timeoutMs: 1000 }), 'permission_denied');
  const waiting = tab.call('browser_navigate', { url: tab.site.url('/away') });
  await until('the request', () => held);
  const window = await keyboardAt(rig.cdp, isQuestion);
  await window.press('Allow').catch(() => {}); // the window closes under the key
  await until('the answer', async () => !(await isAsking()));
  redirect(url)(null, held);
  assert.match(await waiting, /Balance overdrawn/);
  assert.equal(site.hits, 1);
});

test("the dashboard's rules and the home folder's hold too, for a monitor that was there before them", async (t) => {
  const site = await bank();
  const client = await rig.client(under({ sites: { allow: ['*'] } }));
  const dashboard = await openOwnPage(rig.cdp, 'dashboard', 'settings/sites');
  await dashboard.fill('Never', 'localhost/admin');
  await dashboard.press('Save rules');
  await dashboard.sees('has a path');
  await dashboard.fill('Never', site.crossUrl(''));
  await dashboard.press('Save rules');
  await dashboard.sees('are saved');
  await dashboard.photograph('site-rules');
  await denied(client.call('browser_navigate', { url: site.crossUrl('/hit') }));

  const plain = await rig.client();
  const { monitor } = await plain.json('monitor_page', { action: 'start', url: site.url('/hit') });
  const file = rig.file('home/policy.json', JSON.stringify({ sites: { deny: [site.url('')] } }));
  t.after(() => rmSync(file));
  await dashboard.sees(`Never: ${site.url('')}`);
  const before = site.hits;
  await denied(plain.call('monitor_page', { action: 'check', monitorId: monitor.monitorId }));
  await dashboard.eval(`location.hash = '#/monitors/${monitor.monitorId}'`);
  await dashboard.press('Check now');
  await dashboard.sees('is denied');
  assert.equal(site.hits, before);
});

test('what was stored from a site is hidden from a client that may not see it, and is not lost', async () => {
  const site = await rig.site({ '/': PAY });
  const url = site.url('/').replace('127.0.0.1', 'www.vault.localhost');
  const [free, bound] = [await rig.client(), await rig.client(under({ sites: { deny: ['vault.localhost'] } }))];
  const { monitorId } = (await free.json('monitor_page', { action: 'start', url, intervalMinutes: 600 })).monitor;
  site.routes['/'] = PAY.replaceAll('overdrawn', 'overdrawn again');
  await free.call('monitor_page', { action: 'check', monitorId });
  const { crawlId } = await free.json('start_crawl', { url });
  await until('the crawl', async () => (await free.json('get_crawl_status')).state === 'completed');
  await free.call('enrich_url', { url });
  const { runId } = await free.json('robot_training_start', { url });
  await free.call('browser_click', { text: 'Pay', idempotencyKey: 'paying' });
  await free.call('robot_training_stop', { runId, closeTab: true });
  await free.call('save_routine', { name: 'ledger', runId });
  const { scheduleId } = await free.json('schedule_routine', { name: 'ledger', everyMinutes: 600 });

  const lists = [
    ['monitor_page', { action: 'status' }, monitorId],
    ['list_alerts', {}, 'overdrawn'],
    ['list_crawls', {}, crawlId],
    ['get_enrichment', {}, 'Ledger'],
    ['robot_training_status', {}, runId],
    ['list_routines', {}, 'ledger'],
    ['list_schedules', {}, scheduleId],
  ];
  await bound.call('monitor_page', { action: 'clear' });
  for (const [name, args, mark] of lists) {
    assert.ok((await free.call(name, args)).includes(mark), `${name} has lost it`);
    assert.ok(!(await bound.call(name, args)).includes(mark), `${name} shows it`);
  }
  for (const [name, args] of [
    ['monitor_page', { action: 'results', monitorId }],
    ['get_enrichment', { url }],
    ['robot_training_stop', { runId }],
    ['save_routine', { name: 'copy', runId }],
    ['get_routine', { name: 'ledger' }],
    ['export_routine', { name: 'ledger', format: 'json' }],
    ['get_operation', { idempotencyKey: 'paying' }],
  ]) {
    await denied(bound.call(name, args));
  }
  await fails(bound.call('export_site', { crawlId }), 'not_found');
  await fails(free.call('cancel_schedule', { scheduleId, name: 'another' }), 'not_found');
  await fails(free.call('cancel_schedule', { scheduleId: 'ledger' }), 'not_found');
  await free.call('cancel_schedule', { scheduleId, name: 'ledger' });
});

test('a page that was read before its site was closed is in no later difference or observation', async () => {
  const links = Array.from({ length: 400 }, (_, n) => `<a href="/${n}">Overdrawn account ${n}</a>`).join('');
  const site = await rig.site({ '/': links, '/open': '<p>Open</p>' });
  const { env } = under({ sites: {} });
  const client = await rig.client({ env });
  await client.call('create_tab', { url: site.url('/').replace('127.0.0.1', 'safe.localhost'), connect: true });
  const [uri] = (await client.call('observe_page')).match(/tabroost:\/\/observation[^"]+/);
  await client.call('browser_snapshot');
  await client.call('browser_navigate', { url: site.url('/open') });
  writeFileSync(env.TABROOST_ACTION_POLICY, JSON.stringify({ sites: { deny: ['safe.localhost'] } }));
  const refusal = () => client.call('read_observation', { uri }).then(() => null, String);
  assert.match(await until('the rule holds', refusal), /is denied/);
  await fails(client.call('diff_snapshot'), 'invalid_param', /no earlier snapshot/);
});

test('uploads and file: pages keep to their folders, and no output replaces the policy', async () => {
  const at = (name) => join(rig.workspace.dir, name);
  const names = ['work/a', 'work/.env', 'work/.ssh/id', 'root é/a', 'added/a.txt', 'other/a', 'home/artifacts/a'];
  for (const name of names) rig.file(name, 'Minutes');
  symlinkSync(at('other/a'), at('work/link'));
  mkdirSync(at('temp'));
  const { env } = under({ files: { folders: ['added'], urls: true } });
  const options = { env: { ...env, TMPDIR: at('temp') }, cwd: at('work'), roots: [pathToFileURL(at('root é')).href] };
  const tab = await rig.page('<input type="file">', {}, options);
  const upload = (path) => tab.call('browser_file_upload', { selector: 'input', files: [path] });
  for (const path of ['a', at('root é/a'), at('added/a.txt'), at('home/artifacts/a')]) await upload(path);
  for (const path of ['.env', '.ssh/id']) await denied(upload(path), /dot-folder/);
  for (const path of ['../other/a', 'link']) await denied(upload(path), /outside the folders/);
  await denied(upload(at('home/logs/tabroost.log')), /own files/);

  const url = (name) => pathToFileURL(at(name)).href;
  await fails(tab.call('browser_navigate', { url: url('other/a') }), 'restricted_page');
  assert.match(await tab.call('browser_navigate', { url: url('added/a.txt') }), /Minutes/);
  const { tabId } = (await tab.json('get_connection_status')).connectedTab;
  const plain = await rig.client({ env: { TABROOST_ARTIFACT_DIR: at('home') } });
  await fails(plain.call('browser_snapshot', { tabId }), 'restricted_page');

  const save = (client, name) => client.call('execute', { code: `await saveArtifact('${name}', '{}')` });
  for (const name of ['policy.json', 'Secrets.json', 'extension/worker.js'])
    await denied(save(plain, name), /own files/);
  await denied(save(await rig.client({ env: { ...env, TABROOST_ARTIFACT_DIR: at('') } }), `policy-${policies}.json`));
  assert.match(readFileSync(env.TABROOST_ACTION_POLICY, 'utf8'), /added/);
});
