// A person demonstrates, and the steps that are kept do the same again.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { Person } from './rig/person.mjs';
import { endpoint, outline, save, storeContents, train } from './rig/training.mjs';

const rig = await Rig.start();

const POST = `<script>const post = (path, body) => fetch(path, { method: 'POST', body: JSON.stringify(body) })</script>`;
const ORDER = `${POST}<form onsubmit="event.preventDefault(); post('/order', Object.fromEntries(new FormData(this))).then(() => out.textContent = 'Order placed')">
  <label>Customer name <input name="customer"></label> <label>Note <textarea name="note"></textarea></label>
  <label>Size <select name="size"><option>Small<option>Large<option>Medium</select></label>
  <label><input type="checkbox" name="wrap"> Gift wrap</label>
  <fieldset><legend>Delivery</legend><label><input type="radio" name="by" value="post"> Post</label>
    <label id="courier"><input type="radio" name="by" value="courier"> Courier</label></fieldset>
  <button>Place order</button></form><p role="status" id="out"></p>
  <script>(function poll() { fetch('/poll').finally(() => setTimeout(poll, 40)) })()</script>`;

async function passes(client, args) {
  const result = await client.json('run_routine', args);
  assert.equal(result.status, 'passed', JSON.stringify(result.failure));
  return result;
}

test('a form becomes one step a field, with parameters named by the labels', async () => {
  const order = endpoint();
  const site = await rig.site({ '/': ORDER, '/order': order, '/poll': endpoint() });
  const { client, runId, person } = await train(rig, site);
  await person.type('[name=customer]', 'Adx');
  await person.press('Backspace');
  await person.press('a');
  await person.click({ x: 400, y: 400 });
  await person.paste('textarea', 'Ring twice');
  await person.choose('select', 'L');
  await person.click('[name=wrap]');
  await person.click('#courier');
  await person.click('button');
  await person.sees('#out', 'placed');
  const { params, steps } = await save(client, runId);

  assert.deepEqual(outline(steps), [
    'navigate',
    'fill Customer name',
    'fill Note',
    'select Size',
    'check Gift wrap',
    'check {{delivery}}',
    'click Place order',
  ]);
  const defaults = Object.fromEntries(params.map((param) => [param.name, param.default]));
  assert.deepEqual(defaults, {
    customer_name: 'Ada',
    note: 'Ring twice',
    size: 'Large',
    gift_wrap: 'true',
    delivery: 'Courier',
  });
  const { requests, shows, sends } = steps.at(-1).expect;
  assert.deepEqual([requests, shows], [['POST /order'], ['Order placed']]);
  assert.deepEqual(
    sends.map(({ at, value }) => `${at} ${value}`),
    ['customer {{customer_name}}', 'note {{note}}', 'size {{size}}', 'by {{delivery}}'],
  );

  await passes(client, {
    name: runId,
    params: { customer_name: 'Bo', size: 'Medium', gift_wrap: false, delivery: 'Post' },
  });
  assert.deepEqual(order.bodies[1], { customer: 'Bo', note: 'Ring twice', size: 'Medium', by: 'post' });
});

test('hover menus, routes, Back, typed addresses, dialogs and keys', async () => {
  const site = await rig.site({
    '/': `<style>li ul { display: none; position: absolute; left: 200px } li:hover ul { display: block }</style>
      <ul><li><span id="menu">Reports</span><ul><li><a href="/monthly">Monthly</a></ul></ul>
      <button id="route" onclick="history.pushState(0, '', '/inbox')">Inbox</button>`,
    '/monthly': '<h1>Monthly</h1>',
    '/admin': `<button onclick="report('named', prompt('New name?')); this.after('Renamed')">Rename</button>
      <p ondblclick="report('opened', true)">Draft</p><form action="/monthly"><input aria-label="Find" name="q"></form>`,
  });
  const { client, runId, person } = await train(rig, site);
  await person.hover('#menu');
  await person.click('a');
  await person.sees('h1');
  await person.goBack();
  await person.click('#route');
  await person.goTo(site.url('/admin'));
  await person.sees('p');
  await person.answering(() => person.click('button'), { accept: true, promptText: 'Atlas' });
  await person.click('p', 'Draft', { times: 2 });
  await person.type('input', 'maps');
  await person.press('Enter');
  await person.sees('h1');
  const { steps } = await save(client, runId);

  assert.deepEqual(outline(steps), [
    'navigate',
    'hover Reports',
    'click Monthly',
    'back',
    'click Inbox',
    'navigate',
    'click Rename',
    'dialog',
    'double_click Draft',
    'fill Find',
    'press Enter',
  ]);
  assert.deepEqual(
    steps.flatMap(({ expect }) => expect?.path ?? []),
    ['/monthly', '/', '/inbox', '/admin', '/monthly'],
  );
  await passes(client, { name: runId, params: { new_name: 'Globe' } });
  await site.event('named', (name) => name === 'Globe');
});

test("a route that the page takes while a typed address loads is the click's, and Forward outlasts a rewritten address", async (t) => {
  const worker = await rig.browser.worker();
  t.after(() => worker.detach());
  await worker.eval(`void (globalThis.moved = new Promise((resolve) =>
    chrome.debugger.onEvent.addListener((_, method, event) =>
      method === 'Page.navigatedWithinDocument' && event.url.endsWith('/inbox') && resolve())))`);
  let load;
  const loading = new Promise((resolve) => (load = resolve));
  const app = `<button onclick="fetch('/mail').then(() => history.pushState(0, '', '/inbox'))">Inbox</button>
    <script>onpageshow = () => setTimeout(() => { history.replaceState(0, ''); report('kept', location.pathname) })</script>`;
  const site = await rig.site({
    '/': app,
    '/inbox': app,
    '/mail': (_, response) => loading.then(() => response.end()),
    '/admin': async (_, response) => {
      load();
      // Chrome drops the old page's events that are still on their way when the new one arrives.
      await worker.eval('moved');
      response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Admin</h1>');
    },
  });
  const { client, runId, person } = await train(rig, site);
  await person.click('button');
  await person.goTo(site.url('/admin'));
  await person.sees('h1');
  await person.goBack();
  await site.event('kept', (path) => path === '/inbox');
  await person.goForward();
  await person.sees('h1');
  const { steps } = await save(client, runId);
  assert.deepEqual(outline(steps), ['navigate', 'click Inbox', 'navigate', 'back', 'forward']);
  assert.equal(steps[1].expect.path, '/inbox');
});

test('steps keep their order when the worker hears of them late', async (t) => {
  const site = await rig.site({
    '/': '<h1>Start</h1>',
    '/admin': `<button onclick="confirm('Sure?'); this.after('Asked')">Ask</button><a href="/">Home</a>`,
  });
  const { client, runId, person } = await train(rig, site);
  const worker = await rig.browser.worker();
  await worker.eval('globalThis.realNow = Date.now; void (Date.now = () => realNow() + 3000)');
  t.after(() => worker.eval('void (Date.now = realNow)').then(() => worker.detach()));
  await person.goTo(site.url('/admin'));
  await person.sees('button');
  await person.answering(() => person.click('button'));
  await person.click('a');
  await person.sees('h1');
  const { steps } = await save(client, runId);
  assert.deepEqual(outline(steps).slice(-4), ['navigate', 'click Ask', 'dialog', 'click Home']);
});

test('frames of another site, closed shadow roots, uploads, drags and new tabs', async () => {
  const site = await rig.site({
    '/': `<iframe src="{{crossUrl}}/frame" style="position: absolute; left: 0; top: 300px"></iframe><div id="host"></div>
      <label>Receipt <input type="file" onchange="report('file', this.files[0].name)"></label>
      <p draggable="true" id="card">Card</p>
      <p id="bin" ondragover="event.preventDefault()" ondrop="report('dropped', Date.now())">Bin</p>
      <a href="/other" target="_blank">Open</a>
      <script>host.closedRoot = host.attachShadow({ mode: 'closed' });
        host.closedRoot.innerHTML = '<input id="city" aria-label="City" oninput="report(\\'city\\', this.value)">'</script>`,
    '/frame': `<button style="position: fixed; inset: 0; width: 100%" onclick="report('framed', Date.now())">Framed</button>`,
    '/other': `<button onclick="report('other', Date.now())">There</button>`,
  });
  const { client, runId, person } = await train(rig, site);
  await until('the frame to take a click', async () => {
    await person.click({ x: 100, y: 350 });
    return site.event('framed');
  });
  await person.type('#city', 'Oslo');
  await person.upload('[type=file]', rig.file('old.txt', 'old'));
  await person.drag(['#card'], ['#bin']);
  await site.event('dropped');
  await person.click('a');
  const there = await Person.at(rig.cdp, site.url('/other'));
  await there.sees('tabroost-indicator');
  await there.click('button');
  await site.event('other');
  const { steps, warnings } = await save(client, runId);

  assert.deepEqual(outline(steps), [
    'navigate',
    'click Framed',
    'fill City',
    'upload Receipt',
    'drag {{item}}',
    'click Open',
    'click There',
  ]);
  assert.match(warnings.join(), /old\.txt.*\{\{receipt\}\}/);
  await assert.rejects(client.json('run_routine', { name: runId, params: { receipt: 'absent.txt' } }), /absent\.txt/);
  const since = Date.now();
  await passes(client, { name: runId, params: { city: 'Bern', receipt: rig.file('new.txt', 'new') } });
  for (const name of ['framed', 'dropped', 'other']) await site.event(name, (at) => at > since);
  assert.deepEqual([await site.event('city'), await site.event('file')], ['Bern', 'new.txt']);
});

test("an agent's actions are logged once, as its own, with selectors for refs", async () => {
  const order = endpoint();
  // The page polls, so the session grows with the time that the test takes.
  const uncut = { env: { TABROOST_MAX_OUTPUT: '0' } };
  const tab = await rig.page(ORDER, { '/order': order, '/poll': endpoint() }, uncut);
  await tab.json('start_recording');
  assert.equal((await tab.json('start_recording')).alreadyActive, true);
  assert.doesNotMatch(await tab.call('browser_snapshot'), /REC|recording/);
  await tab.call('browser_fill_form', {
    fields: [
      { label: 'Customer name', value: 'Ada' },
      { label: 'Size', value: 'Large' },
    ],
  });
  const person = await Person.at(rig.cdp, tab.site.url('/'));
  await person.click('[name=wrap]');
  await tab.call('browser_click', { ref: await tab.ref('button', 'Place order') });
  assert.equal((await tab.json('get_recording_status')).interactionCount, 3);
  const session = await tab.json('stop_recording');

  const [{ interactions, network }] = session.pages;
  assert.deepEqual(
    interactions.map(({ tool, source }) => `${source} ${tool}`),
    ['mcp browser_fill_form', 'user browser_check', 'mcp browser_click'],
  );
  assert.equal(
    await tab.eval(`document.querySelector(${JSON.stringify(interactions[2].args.selector)}).textContent`),
    'Place order',
  );
  assert.ok(network.some(({ url }) => url.endsWith('/poll')));
  const caused = interactions.flatMap(({ steps }) => steps).flatMap(({ effects }) => effects?.requests ?? []);
  assert.deepEqual(
    caused.map(({ url, status }) => [url, status]),
    [[tab.site.url('/order'), 200]],
  );
  await assert.rejects(tab.json('stop_recording'), { code: 'not_found' });
  await tab.json('save_routine', { name: 'by agent', session });
  await passes(tab.client, { name: 'by agent' });
  assert.deepEqual(order.bodies[1], order.bodies[0]);
});

test('secrets reach neither the store nor the reply, wherever they travel', async () => {
  const secrets = { password: 'tr0ub4 & "dör"', card: '4242 4242 4242 4242', code: '738291' };
  const [token, cookie] = ['plain-looking-grant', 'crumb-of-the-day'];
  const login = endpoint((body) => [
    200,
    { accessToken: token, echo: Object.values(body) },
    { 'set-cookie': `visit=${cookie}` },
  ]);
  const site = await rig.site({
    '/': `${POST}<input id="a" aria-label="User"><input id="b" type="password" aria-label="Password">
      <input id="c" aria-label="Number"><input id="d" aria-label="Digits" autocomplete="one-time-code">
      <button onclick="go()">Sign in</button><p id="out"></p><script>async function go() {
        const { accessToken } = await (await post('/login', { a: a.value, b: b.value, c: c.value.replaceAll(' ', ''), d: d.value })).json();
        console.log('sent', b.value); localStorage.grant = accessToken;
        await fetch('/echo?' + new URLSearchParams({ x: b.value, y: d.value }), { headers: { 'x-thing': accessToken, 'x-b': btoa(c.value) } });
        out.textContent = 'Welcome ' + d.value }</script>`,
    '/login': login,
    '/echo': endpoint((_, { url, headers }) => [200, `<p>${url} ${headers.cookie} ${headers['x-thing']}`]),
  });
  const { client, runId, person } = await train(rig, site, { captureStorageValues: true });
  for (const [field, text] of [
    ['#a', 'ada'],
    ['#b', secrets.password],
    ['#c', secrets.card],
    ['#d', secrets.code],
  ])
    await person.type(field, text);
  await person.click('button');
  await person.sees('#out', 'Welcome');
  const { params } = await save(client, runId);

  const stored = await storeContents(rig);
  assert.match(stored, /\/echo\?x=\[REDACTED\]&y=\[REDACTED\]/);
  assert.deepEqual(
    stored.match(
      new RegExp(`.{0,60}(tr0ub4|4242.?4242|738291|${token}|${cookie}|${btoa(secrets.card).slice(0, 20)}).{0,30}`),
    ),
    null,
  );
  assert.deepEqual(params, [
    { name: 'user', secret: false, default: 'ada' },
    ...['password', 'number', 'digits'].map((name) => ({ name, secret: true })),
  ]);
  await assert.rejects(client.json('run_routine', { name: runId }), /`params\.password` is required/);
  const secretParams = { password: 'other', number: '5555', digits: '111222' };
  await passes(client, { name: runId, params: secretParams });
  assert.deepEqual(login.bodies[1], { a: 'ada', b: 'other', c: '5555', d: '111222' });

  const routine = await client.json('get_routine', { name: runId });
  routine.steps[0].url = site.crossUrl('/');
  await client.json('save_routine', { name: runId, routine });
  const { failure } = await client.json('run_routine', { name: runId, params: secretParams });
  assert.deepEqual([failure.step, failure.code, failure.acted], [2, 'permission_denied', false]);
});

test('a card number is not stored while it is half typed', async () => {
  const site = await rig.site({ '/': '<input aria-label="Number">' });
  const { client, runId, person } = await train(rig, site);
  await person.type('input', '4343 4343 4343');
  const stored = await until('the pause to be logged', async () => {
    const contents = await storeContents(rig);
    return (
      contents.split('\n').some((line) => line.includes('input-change') && line.includes(site.url('/'))) && contents
    );
  });
  assert.doesNotMatch(stored, /4343 4343/);
  await rig.stopWorker();
  await client.close();
  // It stayed too short for a card, so it is an ordinary value.
  assert.equal((await save(await rig.client(), runId)).params[0].default, '4343 4343 4343');
});

const PAGES = {
  '/': '<input aria-label="First"><a href="/next">Next</a>',
  '/next': `<input id="second" aria-label="Second"><button onclick="report('done', second.value)">Finish</button>`,
};

test('no step is lost when the client is killed and the worker stops', async () => {
  const site = await rig.site(PAGES);
  const { client, runId, person } = await train(rig, site);
  client.process.kill('SIGKILL');
  await person.type('input', 'one');
  await rig.stopWorker();
  await person.click('a');
  await person.type('#second', 'tw');
  await until('the next worker', async () => (await storeContents(rig).catch(() => '')).includes('"Second"'));
  await rig.stopWorker();
  await person.press('o');
  await person.click('button');
  await site.event('done');
  const { steps, params } = await save(await rig.client(), runId);
  assert.deepEqual(outline(steps), ['navigate', 'fill First', 'click Next', 'fill Second', 'click Finish']);
  assert.deepEqual(
    params.map((param) => param.default),
    ['one', 'two'],
  );
});

test('steps that the worker had not stored when it stopped are kept, though their page is gone', async () => {
  const { client, runId, person } = await train(rig, await rig.site(PAGES));
  const worker = await rig.browser.worker();
  await worker.eval(
    `void Object.defineProperty(IDBTransaction.prototype, 'oncomplete', { set() { if (this.mode === 'readwrite') this.abort() } })`,
  );
  await worker.detach();
  await person.type('input', 'one');
  await person.click('a');
  await person.sees('#second');
  await until('both steps', async () => (await client.json('get_recording_status')).interactionCount >= 2);
  assert.doesNotMatch(await storeContents(rig), new RegExp(`${runId}.*"one"`));
  await rig.stopWorker();
  const { steps, params } = await save(await rig.client(), runId);
  assert.deepEqual(outline(steps), ['navigate', 'fill First', 'click Next']);
  assert.equal(params[0].default, 'one');
});

test('the indicator stops the run, and so do its limit and the closing of its tab', async () => {
  const site = await rig.site(PAGES);
  const ends = {
    manual: ({ person }) => person.click('tabroost-indicator'),
    max_interactions: ({ person }) => person.type('input', 'abc'),
    tab_closed: ({ person }) => rig.cdp.send('Target.closeTarget', { targetId: person.tab.targetId }),
  };
  for (const [reason, end] of Object.entries(ends)) {
    const run = await train(rig, site, { maxInteractions: 2 });
    const { client, runId, person } = run;
    await assert.rejects(client.json('robot_training_start', { url: site.url() }), /is recording/);
    await assert.rejects(client.json('robot_training_clear', { runId, confirm: true }), /still recording/);
    await end(run);
    const ended = await until(reason, async () =>
      (await client.json('robot_training_status', { runId })).runs.find((view) => view.stopReason),
    );
    assert.deepEqual([ended.stopReason, ended.status], [reason, reason === 'tab_closed' ? 'interrupted' : 'stopped']);
    if (reason === 'manual') assert.equal(await person.tab.eval(`document.querySelector('tabroost-indicator')`), null);
    await client.json('observe', { action: 'recording_stop', runId, closeTab: true });
    await client.json('observe', { action: 'training_clear', bundleID: runId, confirm: true });
    await assert.rejects(client.json('robot_training_stop', { runId }), { code: 'not_found' });
  }
});

test('a recording whose known secrets cannot be read again ends', async () => {
  const { runId } = await train(rig, await rig.site({ '/': '<input>' }));
  const worker = await rig.browser.worker();
  await worker.eval(`chrome.storage.session.set({ recording: { id: '${runId}', secrets: 'damaged' } })`);
  await worker.detach();
  await rig.stopWorker();
  const [{ status, lastError }] = (await (await rig.client()).json('robot_training_status', { runId })).runs;
  assert.deepEqual([status, /secrets/.test(lastError)], ['error', true]);
});

test('after the browser restarts, the run is interrupted and replays', async () => {
  const site = await rig.site(PAGES);
  const { runId, person } = await train(rig, site);
  await person.click('a');
  // So that the pause before the next click is in the new page, which takes no input until it has drawn.
  await person.sees('#second');
  await person.type('#second', 'kept');
  await person.click('button');
  await site.event('done', (value) => value === 'kept');
  const stored = () => storeContents(rig, `part/${runId}/step/`);
  await until('the step to be stored', async () => (await stored()).includes('"name":"Finish"'));
  await rig.restartBrowser();
  const client = await rig.client();
  assert.equal((await client.json('robot_training_stop', { runId })).status, 'interrupted');
  await passes(client, { runId, params: { second: 'again' } });
  await site.event('done', (value) => value === 'again');
});

test("closeTab leaves alone what has a run's tab id after a restart", async () => {
  const { client, runId } = await train(rig, await rig.site(PAGES));
  await client.call('robot_training_stop', { runId });
  const before = await rig.browser.tabIds();
  // What a restart does, but with the tab's id still in use.
  const worker = await rig.browser.worker();
  await worker.eval('chrome.storage.session.clear()');
  await worker.detach();
  await client.call('robot_training_stop', { runId, closeTab: true });
  assert.deepEqual(await rig.browser.tabIds(), before);
});

test('the recording_* names run a training too', async () => {
  const [site, client] = [await rig.site({ '/': '<button>Go</button>' }), await rig.client()];
  const [bundleID, outputDir] = ['aliased', 'aliased-run'];
  await client.call('recording_start', { url: site.url('/'), bundleID, outputDir });
  await (await Person.at(rig.cdp, site.url('/'))).click('button');
  assert.match(await client.call('recording_status', { bundleID }), /"recording"/);
  await client.call('recording_stop', { bundleID });
  const files = await client.call('robot_training_artifacts', { outputDir });
  assert.match(files, /manifest\.json/);
  assert.equal(await client.call('recording_artifacts', { outputDir }), files);
  await client.call('recording_clear', { bundleID, confirm: true });
  assert.doesNotMatch(await client.call('recording_status'), /aliased/);
});

test('the indicator gives way to a button in its corner', async () => {
  const site = await rig.site({
    '/': `<button onclick="add.hidden = false">Show</button>
      <button id="add" hidden style="position: fixed; right: 20px; bottom: 10px; height: 40px">Add</button>`,
  });
  const { client, runId, person } = await train(rig, site);
  await person.click('button', 'Show');
  await person.click('#add');
  assert.deepEqual(outline((await save(client, runId)).steps), ['navigate', 'click Show', 'click Add']);
});

test('a page that asks whether to leave does not hold up the end of a recording', async () => {
  const site = await rig.site({ '/': '<input><script>onbeforeunload = (event) => event.preventDefault()</script>' });
  const { client, runId, person } = await train(rig, site);
  await person.type('input', 'unsaved');
  const { warnings } = await client.json('robot_training_stop', { runId, closeTab: true });
  assert.match(warnings.join(), /still open/);
  await person.tab.send('Page.handleJavaScriptDialog', { accept: true }).catch(() => {});
});
