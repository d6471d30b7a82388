import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails, refIn } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';

const rig = await Rig.start();

test('tabs are opened, listed, chosen, shown and closed', async () => {
  const site = await rig.site({ '/one': '<title>One & only</title>', '/two': '<title>Two</title>' });
  const client = await rig.client();
  await fails(client.call('browser_snapshot'), 'not_connected', /browser_navigate/);
  const one = await client.json('connect_tab', { url: site.url('/one'), background: true });
  const two = await client.json('create_tab', { url: site.url('/two'), active: false, connect: true });
  assert.deepEqual([one.title, two.title, two.domainState.allRequiredOk], ['One & only', 'Two', true]);
  assert.equal(
    (await client.json('browser_evaluate', { expression: 'document.title', tabId: one.tabId })).result,
    'One & only',
  );

  await client.call('switch_tab', { tabId: one.tabId });
  assert.deepEqual(await client.json('list_tabs'), {
    connectedTabId: two.tabId,
    tabs: [
      { id: one.tabId, title: 'One & only', url: site.url('/one'), active: true },
      { id: two.tabId, title: 'Two', url: site.url('/two') },
    ],
  });
  assert.equal((await client.json('get_user_tabs')).count, 3);

  await client.call('close_tab', { tabId: two.tabId });
  await fails(client.call('browser_snapshot'), 'target_closed', /connect_tab/);
  await fails(client.call('close_tab', { tabId: two.tabId }), 'target_closed');
  assert.equal((await client.json('connect_tab', { url: site.url('/') })).tabId, one.tabId);
});

test('disconnecting lets go of the tab, and reconnecting starts afresh', async () => {
  const tab = await rig.page(`<button onclick="this.textContent = 'Done'">Go</button>`);
  const status = () => tab.json('get_connection_status');
  const { connectedTab, debuggerAttached, pendingCaptures } = await status();
  assert.deepEqual([connectedTab.url, debuggerAttached, pendingCaptures.network > 0], [tab.site.url('/'), true, true]);
  await tab.call('reconnect_tab');
  assert.equal((await status()).pendingCaptures.network, 0);
  assert.match(await tab.call('browser_click', { text: 'Go' }), /~ button "Done"/);
  await tab.call('disconnect_tab');
  assert.deepEqual([(await status()).connected, (await status()).debuggerAttached], [false, false]);
});

test("Chrome's own pages are refused, and navigating goes on in a new tab", async () => {
  const tab = await rig.page('<h1>Web</h1>');
  const { connectedTabId } = await tab.json('list_tabs');
  await (await tab.outside()).send('Page.navigate', { url: 'chrome://version' });
  await until('the debugger to let go', async () => !(await tab.json('get_connection_status')).debuggerAttached);
  await fails(tab.call('browser_snapshot'), 'restricted_page');
  await fails(tab.call('connect_tab', { tabId: connectedTabId }), 'restricted_page');
  assert.match(await tab.call('browser_navigate', { url: tab.site.url('/') }), /Web/);
});

test('a frame can be made the subject of scripts, selectors and snapshots', async () => {
  const tab = await rig.page('<h1>Top</h1><iframe name="pay" src="{{crossUrl}}/inner"></iframe>', {
    '/inner': '<h1>Inner</h1>',
  });
  const { frames } = await tab.json('get_frame_tree');
  assert.deepEqual(
    frames.map(({ url, name }) => [url, name]),
    [
      [tab.site.url('/'), ''],
      [tab.site.crossUrl('/inner'), 'pay'],
    ],
  );
  assert.equal(frames[1].parentFrameId, frames[0].frameId);
  await fails(tab.call('switch_to_frame', { frameId: 'nope' }), 'not_found');
  await tab.call('switch_to_frame', { frameId: frames[1].frameId });
  assert.equal(await tab.eval('location.pathname'), '/inner');
  assert.deepEqual(body(await tab.call('browser_snapshot', { selector: 'h1' })), ['- heading "Inner" [level=1]']);
  await tab.call('switch_to_main_frame');
  assert.equal(await tab.eval('location.pathname'), '/');
});

test('screenshots have one pixel per CSS pixel, within what clients accept', async () => {
  const tab = await rig.page(
    `<body style="margin:0;height:5000px"><div id="red" style="position:absolute;top:3000px;left:50px;width:120px;height:40px;background:red"></div>`,
  );
  await tab.call('set_viewport', { width: 800, height: 600, deviceScaleFactor: 2 });
  assert.deepEqual(await tab.eval('[innerWidth, innerHeight, devicePixelRatio]'), [800, 600, 2]);
  const shoot = async (args) => {
    const [{ data, mimeType }, note] = (await tab.client.result('take_screenshot', args)).content;
    const seen =
      await tab.eval(`const image = await createImageBitmap(await (await fetch('data:${mimeType};base64,${data}')).blob());
      const canvas = new OffscreenCanvas(1, 1).getContext('2d'); canvas.drawImage(image, 0, 0, 1, 1);
      [image.width, image.height, canvas.getImageData(0, 0, 1, 1).data[1]]`);
    return [mimeType, ...seen, note?.text];
  };
  assert.deepEqual(await shoot({}), ['image/jpeg', 800, 600, 255, undefined]);
  assert.deepEqual(await shoot({ selector: '#red', format: 'png' }), ['image/png', 120, 40, 0, undefined]);
  const [, , height, , note] = await shoot({ fullPage: true });
  assert.equal(height, 2000);
  assert.match(note, /scaled by 0.400/);
});

test('a panic fails the open calls, and refs and tabs outlive it', async () => {
  const tab = await rig.page(`<iframe src="{{crossUrl}}/inner"></iframe>`, {
    '/inner': `<button onclick="this.textContent = 'Done'">Go</button>`,
  });
  const failed = fails(tab.call('browser_wait_for', { text: 'Never' }), 'internal_error', /has restarted/);
  await tab.call('list_tabs');
  const worker = await rig.browser.worker();
  await worker.eval(`setTimeout(() => { throw new WebAssembly.RuntimeError('unreachable') })`);
  await worker.detach();
  await failed;
  assert.match(await tab.call('browser_click', { ref: refIn(tab.opened, /Go/) }), /~ button "Done"/);
});

test('refs and the current tab outlive the service worker', async () => {
  const tab = await rig.page(`<button onclick="out.innerHTML = '<a href=/>New</a>'">Go</button><p id="out"></p>`);
  const ref = refIn(tab.opened, /Go/);
  await rig.stopWorker();
  await until('the worker to be back', () => tab.call('list_tabs').catch(() => false));
  const added = refIn(await tab.call('browser_click', { ref }), /\+ link "New"/);
  assert.ok(Number(added.slice(1)) > Number(ref.slice(1)));
});

test('a frozen or a discarded tab is woken when it is used', async () => {
  const site = await rig.site({
    '/': `<button onclick="setTimeout(() => this.textContent = 'Awake')">Asleep</button><script>report('loaded')</script>`,
  });
  const client = await rig.client();
  const { tabId } = await client.json('create_tab', { url: site.url('/'), active: false });
  await site.event('loaded');
  await client.call('create_tab', { url: 'about:blank' });
  const page = await rig.cdp.attach(({ url }) => url === site.url('/'));
  await page.send('Page.setWebLifecycleState', { state: 'frozen' });
  await client.call('connect_tab', { tabId, background: true });
  assert.match(await client.call('browser_click', { text: 'Asleep' }), /Awake/);

  await Promise.all([client.call('disconnect_tab'), page.detach()]);
  const worker = await rig.browser.worker();
  const discarded = await worker.eval(`chrome.tabs.discard(${tabId})`);
  await worker.detach();
  assert.match(await client.call('browser_snapshot', { tabId: discarded.id }), /Asleep/);
});
