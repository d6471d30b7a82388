import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, slowly } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const ROUTES = {
  '/done': slowly(150, 'Done'),
  '/next': slowly(100, '/done'),
  '/never': () => {},
  '/module.js': slowly(
    150,
    `export default () => fetch('/done').then((response) => response.text())`,
    'text/javascript',
  ),
  '/worker.js': `onmessage = () => setTimeout(() => postMessage('Done'), 150)`,
  '/socket': { socket: (socket) => socket.on('message', () => setTimeout(() => socket.send('Done'), 150)) },
  '/frame': `<script>onmessage = async () => parent.postMessage(await (await fetch('/done')).text(), '*')</script>`,
};
const HELPERS = `const show = (text) => { out.textContent = text }; const get = async (path) => (await fetch(path)).text();`;
const pageThat = (code, setUp = '') =>
  `<button id="go">Go</button><p id="out"></p><script>${HELPERS}${setUp}; go.onclick = async () => { ${code} }</script>`;

const WORK = {
  'a timer': [`setTimeout(() => show('Done'), 300)`],
  'chained requests': [`show(await get(await get('/next')))`],
  'an XMLHttpRequest': [
    `const xhr = new XMLHttpRequest(); xhr.onload = () => get(xhr.response).then(show); xhr.open('GET', '/next'); xhr.send()`,
  ],
  'animation frames': [
    `let left = 10; const step = () => (left-- ? requestAnimationFrame(step) : show('Done')); step()`,
  ],
  'animation frames that come slowly': [
    `let left = 10; const step = () => { for (const end = Date.now() + 60; Date.now() < end; ); left-- ? requestAnimationFrame(step) : show('Done') }; step()`,
  ],
  'a transition': [
    `out.ontransitionend = () => get('/done').then(show); out.style.marginLeft = '50px'`,
    `out.style = 'margin-left:0;transition:margin .2s'`,
  ],
  'a scheduler message': [
    'channel.port2.postMessage(null)',
    `const channel = new MessageChannel(); channel.port1.onmessage = () => get('/done').then(show)`,
  ],
  'a dynamic import': [`show(await (await import('/module.js')).default())`],
  IndexedDB: [
    `const open = indexedDB.open('db'); open.onupgradeneeded = () => open.result.createObjectStore('s');
    open.onsuccess = () => { open.result.transaction('s', 'readwrite').objectStore('s').put(1, 1).onsuccess = () => get('/done').then(show) }`,
  ],
  "a worker's answer": [
    'worker.postMessage(1)',
    `const worker = new Worker('/worker.js'); worker.onmessage = ({ data }) => show(data)`,
  ],
  "a WebSocket's answer": [
    `socket.send('?')`,
    `const socket = new WebSocket('/socket'); socket.addEventListener('message', ({ data }) => show(data))`,
  ],
  'a new WebSocket': [
    `const socket = new WebSocket('/socket'); socket.onopen = () => socket.send('?'); socket.onmessage = ({ data }) => show(data)`,
  ],
  'a frame of another site': [
    `frames[0].postMessage(1, '*')`,
    `document.write('<iframe src="{{crossUrl}}/frame"></iframe>'); onmessage = ({ data }) => show(data)`,
  ],
  'broken built-ins': [
    `show(await new Promise((resolve) => setTimeout(resolve, 0, fetch('/done').then((response) => response.text()))))`,
    `Array.prototype.filter = Array.prototype.push = Set.prototype.add = WeakMap.prototype.get = () => { throw new Error('broken') }`,
  ],
  'patched built-ins': [
    `show(await get('/done'))`,
    `const { then } = Promise.prototype; Promise.prototype.then = function (...args) { return then.apply(this, args) };
    const real = fetch; fetch = (...args) => real(...args); Array.prototype.toJSON = () => 'x'; JSON.stringify = null; Date.now = () => 0; performance.now = () => 0`,
  ],
};

for (const [name, [code, setUp]] of Object.entries(WORK)) {
  test(`an action waits for ${name}`, async () => {
    const tab = await rig.page(pageThat(code, setUp), ROUTES);
    const reply = await tab.call('browser_click', { text: 'Go' });
    assert.deepEqual(body(reply), ['+ text: Done']);
    assert.doesNotMatch(reply, /still running/);
  });
}

test('a page that was loaded before we attached is followed too', async () => {
  const site = await rig.site({
    ...ROUTES,
    '/': pageThat(`show(await (await saved('/done')).text())`, `const saved = fetch; report('ready')`),
  });
  await rig.cdp.send('Target.createTarget', { url: site.url('/') });
  await site.event('ready');
  const client = await rig.client();
  await client.call('connect_tab', { url: site.url('/'), background: true });
  assert.match(await client.call('browser_click', { text: 'Go' }), /GET \/done 200.*\n\+ text: Done/);
});

test("the page's own polling is neither awaited nor reported", async () => {
  const tab = await rig.page(pageThat(`await fetch('/done', { method: 'POST' })`), ROUTES);
  await tab.eval(
    `setInterval(() => fetch('/never'), 400); setInterval(() => { fetch('/next'); console.error('tick') }, 150)`,
  );
  assert.match(
    await tab.call('browser_click', { text: 'Go' }),
    /^clicked button "Go"; POST \/done 200 \(seq \d+\)\nno change$/,
  );
});

test('work past the limits is named', async () => {
  const tab = await rig.page(
    pageThat(`setTimeout(() => {}, 9000); fetch('/never'); setInterval(() => {}, 300)`),
    ROUTES,
  );
  const reply = await tab.call('browser_click', { text: 'Go', timeoutMs: 2500 });
  assert.match(reply, /still running: GET \/never, interval 300 ms, timer 9000 ms/);
});

test('the reply tells of errors, passing text, routes, new tabs and downloads', async () => {
  const tab = await rig.page(
    pageThat(`history.pushState(null, '', '/paid'); open('/receipt'); await fetch('/missing');
      Object.assign(document.createElement('a'), { href: '/done', download: 'bill.txt' }).click();
      out.role = 'alert'; show('Card declined'); setTimeout(() => { show(''); null.boom }, 400)`),
    { ...ROUTES, '/receipt': 'Receipt' },
  );
  await rig.cdp.send('Browser.setDownloadBehavior', { behavior: 'deny' });
  const reply = await tab.call('browser_click', { text: 'Go' });
  const news = [
    /GET \/missing 404/,
    /page error "TypeError/,
    /url is now .*\/paid/,
    /new tab \d+ .*\/receipt/,
    /download "bill.txt"/,
    /shown briefly: alert "Card declined"/,
  ];
  for (const item of news) assert.match(reply, item);
});

test('a strict content security policy is neither broken nor in the way', async () => {
  const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'";
  const tab = await rig.page(
    (_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'content-security-policy': policy })
        .end('<button id="go">Go</button><p id="out"></p><script src="/app.js"></script>'),
    {
      ...ROUTES,
      '/app.js': `${HELPERS} const seen = []; document.onsecuritypolicyviolation = (event) => seen.push(event.violatedDirective);
        onunhandledrejection = (event) => seen.push(event.reason.name);
        go.onclick = () => { fetch('/done', { signal: AbortSignal.abort() }); setTimeout((text) => get(text).then(show), 0, '/done') }`,
    },
  );
  assert.deepEqual(body(await tab.call('browser_click', { text: 'Go' })), ['+ text: Done']);
  const traces = await tab.eval(
    `[seen, setTimeout.name, fetch.length, Object.keys(window).filter((key) => /tabroost/i.test(key))]`,
  );
  assert.deepEqual(traces, [['AbortError'], 'setTimeout', 1, []]);
});

const LINKS = Array.from({ length: 25 }, (_, n) => `<a href="/${n}">Item ${n}</a>`).join(' ');
const lateAfter = (body) =>
  `${body}<p id="out"></p><script>setTimeout(() => (out.textContent = 'Late'), 1000)</script>`;

test('a far timer is awaited while a new page looks unfinished, and named once it looks whole', async () => {
  const unfinished = [
    '<h1>Shop</h1>',
    `<nav>${LINKS}</nav>`,
    `${LINKS}<p>Loading…</p>`,
    `${LINKS}<main></main>`,
    `${LINKS}<progress></progress>`,
  ];
  for (const body of unfinished) assert.match((await rig.page(lateAfter(body))).opened, /Late/, body);
  // On a slow machine the timer may have run by then.
  assert.match((await rig.page(lateAfter(LINKS))).opened, /still running: timer 1000 ms|Late/);
  const fetched = `${LINKS}<p id="out"></p><script>${HELPERS}; setTimeout(() => get('/done').then(show), 200)</script>`;
  assert.match((await rig.page(fetched, ROUTES)).opened, /Done/);
});

test('a loop of frames is awaited while it changes the page', async () => {
  const loop = `const end = performance.now() + 500;
    const turn = () => (performance.now() < end ? (show(performance.now()), requestAnimationFrame(turn)) : show('Done'));
    turn()`;
  const tab = await rig.page(pageThat(loop));
  assert.match(await tab.call('browser_click', { text: 'Go' }), /Done/);
});

test("a worker's script is not taken to be loading once the worker runs", async () => {
  const start = `const worker = new Worker('/worker.js'); worker.onmessage = ({ data }) => show(data); worker.postMessage(1)`;
  const reply = await (await rig.page(pageThat(start), ROUTES)).call('browser_click', { text: 'Go' });
  assert.match(reply, /Done/);
  assert.doesNotMatch(reply, /still running/);
});

test('a page whose frames come late is made to draw until the action ends', async () => {
  // Chrome cannot be told when to hold frames back, so the page makes each of its own late.
  const lag = `(function turn() { for (const end = performance.now() + 60; performance.now() < end; ); requestAnimationFrame(turn) })()`;
  const tab = await rig.page(pageThat(`${lag}; setTimeout(() => show('Done'), 900)`));
  const worker = await rig.browser.worker();
  await worker.eval(`{
    const send = (globalThis.plainSend = chrome.debugger.sendCommand);
    globalThis.casts = [];
    chrome.debugger.sendCommand = (...call) => (/Screencast/.test(call[1]) && casts.push(call[1]), send(...call));
  }`);
  assert.match(await tab.call('browser_click', { text: 'Go' }), /Done/);
  await tab.call('browser_snapshot');
  const casts = await worker.eval('(chrome.debugger.sendCommand = plainSend), casts');
  await worker.detach();
  assert.deepEqual(casts.slice(-2), ['Page.startScreencast', 'Page.stopScreencast']);
});
