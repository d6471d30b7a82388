// What a demonstration's values become, and how a replay makes sure of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { Person } from './rig/person.mjs';
import { endpoint, outline, save, storeContents, train, valuesFor } from './rig/training.mjs';

const rig = await Rig.start();

/** `script` may change `body` before it is sent. */
const form = (
  fields,
  script = '',
) => `<form onsubmit="event.preventDefault(); keep(Object.fromEntries(new FormData(this)))">
  ${fields} <button id="store">Store</button></form><p role="status" id="news"></p><script>
  async function keep(body) { ${script}; await fetch('/store', { method: 'POST', body: JSON.stringify(body) }); news.textContent = 'Stored' }</script>`;

async function store(person) {
  await person.click('#store');
  await person.sees('#news', 'Stored');
}

/** Records `work` on a site. `run` takes what to give in place of each value that was shown. */
async function shown(routes, work) {
  const stored = endpoint();
  const site = await rig.site({ '/store': stored, ...routes });
  const { client, runId, person } = await train(rig, site);
  await work(person);
  const routine = await save(client, runId);
  const sent = () => stored.bodies.splice(0);
  sent();
  const run = (changes = {}, more = {}) =>
    client.json('run_routine', { name: runId, params: valuesFor(routine, changes), ...more });
  const passes = async (...args) => {
    const { status, failure } = await run(...args);
    assert.equal(status, 'passed', failure?.reason);
    return sent();
  };
  return { site, client, routine, run, passes, sent };
}

const PAYEES = `<label>Payee <input id="payee" autocomplete="off"></label><input type="hidden" name="account" id="account" value="">
  <ul id="offers" role="listbox"></ul><label>Sum <input name="sum" id="sum"></label><script>
  const accounts = { Ferris: 'AC-100', Fenwick: 'AC-200' };
  payee.oninput = () => offers.innerHTML = Object.keys(accounts).filter((name) => name.startsWith(payee.value)).map((name) => '<li role="option">' + name).join('');
  offers.onmouseup = ({ target }) => { account.value = accounts[payee.value = target.textContent]; offers.innerHTML = '' }</script>`;

test('a suggestion is one step, and a write with the old value or none never leaves', async () => {
  const { site, routine, run, passes, sent } = await shown({ '/': form(PAYEES) }, async (person) => {
    await person.type('#payee', 'Fer');
    await person.click('li', 'Ferris');
    await person.type('#sum', '12.50');
    await store(person);
  });
  assert.deepEqual(outline(routine.steps), ['navigate', 'select Payee', 'fill Sum', 'click Store']);
  const changes = { Ferris: 'Fenwick', '12.50': '8.25' };
  assert.deepEqual(await passes(changes), [{ account: 'AC-200', sum: '8.25' }]);
  for (const [script, reason] of [
    [`body.account = 'AC-100'`, /demonstration's value in `account`, where "Fenwick" belongs/],
    ['delete body.account', /nothing in `account`/],
    [`body.sum = body.sum.replace('.', '')`, /"825" in `sum`/],
  ]) {
    site.routes['/'] = form(PAYEES, script);
    assert.match((await run(changes)).failure.reason, reason);
  }
  assert.deepEqual(sent(), []);
});

test("a write is the step's own though the machine stalls as it leaves", async () => {
  const stall = `const send = fetch;
    fetch = (url, { body }) => send(url, { body, get method() { for (const end = Date.now() + 100; Date.now() < end; ); return 'POST' } })`;
  const { routine } = await shown(
    { '/': form('<label>Town <input name="town" id="town"></label>', stall) },
    async (person) => {
      await person.type('#town', 'Oslo');
      await store(person);
    },
  );
  assert.deepEqual(routine.steps.at(-1).expect.requests, ['POST /store']);
});

test('a field that loses its value, or would cut it short, stops the run before the write', async () => {
  const page = (more) =>
    form(
      `<label>Town <input name="town" id="town" maxlength="6"></label><label>Zip <input id="zip" ${more}></label>`,
      'body.town = btoa(body.town)',
    );
  const { site, run, sent } = await shown({ '/': page('') }, async (person) => {
    await person.type('#town', 'Oslo');
    await person.type('#zip', '0150');
    await store(person);
  });
  assert.match((await run({ Oslo: 'Trondheim' })).failure.reason, /at most 6 characters/);
  site.routes['/'] = page(`oninput="town.value = ''"`);
  assert.match((await run()).failure.reason, /"Town" now holds "", not "Oslo"/);
  assert.deepEqual(sent(), []);
});

test('an append stays one, a mention is picked, and a copied value is read anew', async () => {
  const pages = (code, log) => ({
    '/': `<dl><dt>Booking</dt><dd><span id="code">${code}</span></dd></dl><a href="/log">Log</a>`,
    '/log':
      form(`<label>Code <input name="code" id="paste"></label><label>Log <textarea name="log" id="log">${log}</textarea></label><ul id="offers" role="listbox"></ul>
      <script>log.oninput = () => offers.innerHTML = ['Noor', 'Nils'].filter((name) => name.startsWith(log.value.match(/@(\\w+)$/)?.[1])).map((name) => '<li role="option" aria-selected="true">' + name).join('');
      const take = (name) => { log.value = log.value.replace(/\\w+$/, name + '!'); offers.innerHTML = '' };
      offers.onclick = ({ target }) => take(target.textContent);
      log.onkeydown = (event) => { if (event.key === 'Enter' && offers.firstChild) { event.preventDefault(); take(offers.textContent) } }</script>`),
  });
  const { site, routine, passes } = await shown(pages('KQ5521', 'Swept.'), async (person) => {
    await person.click('#code', '', { times: 2 });
    await person.press('Control+c');
    await person.click('a');
    await person.click('#paste');
    await person.press('Control+v');
    await person.click('#log');
    await person.press('Control+End');
    await person.keys(' Ask @No\n');
    await store(person);
  });
  assert.deepEqual(outline(routine.steps), [
    'navigate',
    'copy',
    'click Log',
    'fill Code',
    'edit Log',
    'click {{mention}}',
    'click Store',
  ]);
  Object.assign(site.routes, pages('ZT9034', 'Swept. Mopped.'));
  assert.deepEqual(await passes({ Ask: 'Tell', Noor: 'Nils' }), [
    { code: 'ZT9034', log: 'Swept. Mopped. Tell @Nils!' },
  ]);
});

test("a grid's cell is one step, known by its row and column", async () => {
  const row = (...texts) => `<tr>${texts.map((text) => `<td>${text}`).join('')}`;
  const page = `<table role="grid"><tr><th>Part<th>Shelf<th>Note</tr>${row('Bolt', 'A1', 'A1')}${row('Nut', 'B2', 'new')}</table><script>
    ondblclick = ({ target: cell }) => { cell.innerHTML = '<input>'; cell.firstChild.focus();
      cell.onkeydown = ({ key, target }) => void (key === "Enter" && fetch('/store', { method: 'POST', body: JSON.stringify({
        part: cell.parentNode.cells[0].textContent, at: cell.cellIndex, text: cell.textContent = target.value }) })) }</script>`;
  const { routine, passes } = await shown({ '/': page }, async (person) => {
    await person.click('td', 'B2', { times: 2 });
    await person.keys('C300\n');
    await person.sees('td', 'C300');
  });
  assert.deepEqual(
    [outline(routine.steps), routine.params.map(({ name }) => name)],
    [
      ['navigate', 'fill'],
      ['part', 'shelf'],
    ],
  );
  assert.deepEqual(await passes({ Nut: 'Bolt', C300: 'D400' }), [{ part: 'Bolt', at: 1, text: 'D400' }]);
});

const drop = `onclick="fetch('/store', { method: 'POST', body: JSON.stringify({ name: this.parentNode.parentNode.firstChild.textContent }) }).then(() => news.textContent = 'Stored')"`;

test('a row that was picked by eye is found on any page, under the pointer, and never by a near miss', async () => {
  const names = ['Go', 'Rust', 'C++', 'Zig', 'Lua', 'Ada'];
  const list = (request, response) => {
    const at = Number(request.url.split('=')[1] ?? 0);
    const rows = names.slice(at, at + 2).map((name) => `<tr><td>${name}</td><td><button ${drop}>Drop</button>`);
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<style>tr:not(:hover) button { visibility: hidden }</style>
      <table><tr><th>Language<th>Tools${rows.join('')}</table>${at < 4 ? `<a href="/?from=${at + 2}">Next</a>` : ''}<p id="news" role="status"></p>`);
  };
  const { routine, run, passes, sent } = await shown({ '/': list }, async (person) => {
    await person.click('a');
    await person.hover('td', 'Zig');
    await person.click('tr:hover button');
    await person.sees('#news', 'Stored');
  });
  assert.deepEqual([outline(routine.steps), routine.params[0].name], [['navigate', 'click Drop'], 'language']);
  for (const name of ['Go', 'Ada']) assert.deepEqual(await passes({ Zig: name }), [{ name }]);
  assert.deepEqual([(await run({ Zig: 'C' })).failure.code, sent()], ['not_found', []]);
});

test('a row is found in a list that draws only the rows in view', async () => {
  const page = `<div id="list" style="height:120px;overflow:auto"><ul id="all" style="height:900px;position:relative;margin:0"></ul></div><p id="news" role="status"></p><script>
    const row = (n) => \`<li style="position:absolute;top:\${n * 30}px"><b>Parcel-\${n}</b> <span><button ${drop}>Send</button></span>\`;
    (list.onscroll = () => all.innerHTML = [0, 1, 2, 3].map((n) => row(n + Math.floor(list.scrollTop / 30))).join(''))()</script>`;
  const { passes } = await shown({ '/': page }, async (person) => {
    await person.click('li:nth-child(2) button');
    await person.sees('#news', 'Stored');
  });
  assert.deepEqual(await passes({ 'Parcel-1': 'Parcel-17' }), [{ name: 'Parcel-17' }]);
});

test('a refusal fails the run in any language, and whatever the demonstration showed', async () => {
  for (const [yes, no] of [
    ['Joukkue lisätty.', 'Nimi on jo käytössä.'],
    ['', '名前は既に使われています。'],
  ]) {
    const teams = ['Owls'];
    const page = (said) =>
      `<p>${said}</p><table>${teams.map((team) => `<tr><td>${team}`).join('')}</table><form method="post"><input aria-label="Nimi" name="name"><button>OK</button></form>`;
    const answer = ({ name }) => (!name ? '' : teams.includes(name) ? no : teams.push(name) && yes);
    const route = endpoint((body) => [200, page(answer(body)), { 'content-type': 'text/html; charset=utf-8' }]);
    const { run, passes } = await shown({ '/': route }, async (person) => {
      await person.type('input', 'Larks\n');
      await person.sees('td', 'Larks');
    });
    await passes({ Larks: 'Wrens' });
    const { failure } = await run({ Larks: 'Owls' });
    assert.ok(failure.reason.includes(no), failure.reason);
  }
});

test("a refusal that takes the form's place fails the run, though neither answer is a sentence", async () => {
  const order = endpoint(({ item }) => [200, item === 'Hay' ? '<h1>Sold out</h1>' : '<h1>Order 17 placed</h1>']);
  const page = '<form method="post" action="/order"><input aria-label="Item" name="item"><button>Order</button></form>';
  const { run, passes } = await shown({ '/': page, '/order': order }, async (person) => {
    await person.type('input', 'Oats');
    await person.click('button');
    await person.sees('h1', 'Order');
  });
  await passes({ Oats: 'Rye' });
  assert.match((await run({ Oats: 'Hay' })).failure.reason, /Sold out/);
});

test("a record's text is no refusal, though opening it by its link makes a write", async () => {
  const page = `<input aria-label="Find" oninput="found.textContent = value"><p><a id="found" href="#" onclick="show(); return false"></a></p>
    <p id="note"></p><script>const show = () => fetch('/open', { method: 'POST', body: '{}' })
      .then(() => (note.textContent = { Tea: 'Five minutes.', Jam: 'Plums.' }[found.textContent]))</script>`;
  const { passes } = await shown({ '/': page, '/open': endpoint() }, async (person) => {
    await person.type('input', 'Tea');
    await person.click('a', 'Tea');
    await person.sees('#note', 'Five');
  });
  await passes({ Tea: 'Jam' });
});

test('a run waits for a page that saves in its own time', async () => {
  const stored = endpoint();
  const page = `<label>Memo <input id="memo"></label><script>let saved = '';
    setInterval(() => memo.value !== saved && fetch('/store', { method: 'POST', body: JSON.stringify({ memo: saved = memo.value }) }), 1200)</script>`;
  const { passes } = await shown({ '/': page, '/store': stored }, async (person) => {
    await person.type('#memo', 'Buy oats');
    await until('the autosave', () => stored.bodies.at(-1)?.memo === 'Buy oats');
    await person.pause();
  });
  await passes({ 'Buy oats': 'Sell hay' });
  assert.deepEqual(stored.bodies.at(-1), { memo: 'Sell hay' });
});

test('logged out, a run says so, and in view it waits for the login and goes on', async () => {
  let isIn = true;
  const home = endpoint(() =>
    isIn ? [200, form('<label>Item <input name="item"></label>')] : [302, '', { location: '/ovi' }],
  );
  const door = endpoint(({ word }) => {
    isIn ||= !!word;
    return [
      200,
      word
        ? '<h1>Tervetuloa</h1>'
        : '<form method="post"><input type="password" name="word" aria-label="Salasana"></form>',
    ];
  });
  const { site, client, run, passes } = await shown({ '/': home, '/ovi': door }, async (person) => {
    await person.type('input', 'Twine');
    await store(person);
  });
  isIn = false;
  const { failure, tabId } = await run();
  assert.deepEqual([failure.code, /logged out/.test(failure.reason)], ['permission_denied', true]);
  await client.call('switch_tab', { tabId });
  const person = await Person.at(rig.cdp, site.url('/ovi'));
  await person.tab.send('Page.bringToFront');
  const running = passes({ Twine: 'Tape' }, { tabId });
  await person.sees('tabroost-indicator');
  await person.type('input', 'open sesame\n');
  assert.deepEqual(await running, [{ item: 'Tape' }]);
});

test("a Recorder's flow keeps its frame, its shortcut, its click's place and its assertions", async () => {
  const stored = endpoint();
  const page = form(
    `<input id="note" aria-label="Note"><iframe src="/inner"></iframe><p id="bar" style="width:300px" onclick="mark = event.offsetX">Rate</p>
      <script>let mark, key; onkeydown = (event) => key ??= event.key</script>`,
    'body = { mark, key, inner: frames[0].note.value, outer: note.value }',
  );
  const [site, client] = [
    await rig.site({ '/': page, '/inner': '<input id="note" aria-label="Note">', '/store': stored }),
    await rig.client(),
  ];
  const on = (type, css, more) => ({ type, selectors: [[css]], ...more });
  const run = async (...steps) => {
    const content = {
      title: 'flow',
      steps: [{ type: 'navigate', url: site.url('/') }, ...steps, on('click', '#store')],
    };
    await client.call('import_routine', { name: 'flow', content });
    return (await client.json('run_routine', { name: 'flow' })).status;
  };
  const steps = [
    { type: 'keyDown', key: 'n' },
    on('change', '#note', { frame: [0], value: 'Glass' }),
    on('click', '#bar', { offsetX: 280, offsetY: 5 }),
    on('waitForElement', '#note', { operator: '==', count: 1, properties: { value: '' } }),
  ];
  assert.deepEqual(
    [await run(...steps), stored.bodies],
    ['passed', [{ mark: 280, key: 'n', inner: 'Glass', outer: '' }]],
  );
  assert.deepEqual([await run(on('waitForElement', '#note', { count: 2 })), stored.bodies.length], ['failed', 1]);
  await assert.rejects(run(on('waitForElement', 'aria/Note', { count: 2 })), /CSS or XPath/);
});

test("a record's key in an address may be any word, and a label's suggestions are no part of a name", async () => {
  const herbs = { Sage: 'salvia', Mint: 'mentha' };
  const rows = Object.entries(herbs).map(([name, key]) => `<tr><td>${name}<td><a href="/herb/${key}/">Edit</a>`);
  const page = (key) =>
    form(
      `<label>Bed <input name="bed" id="bed"><ul><li>${key} north<li>${key} south</ul></label>`,
      `body.key = '${key}'`,
    );
  const pages = Object.fromEntries(Object.values(herbs).map((key) => [`/herb/${key}/`, page(key)]));
  const { routine, passes } = await shown(
    { '/': `<table><tr><th>Herb<th>${rows.join('')}</table>`, ...pages },
    async (person) => {
      await person.click('a');
      await person.type('#bed', 'porch');
      await store(person);
    },
  );
  assert.deepEqual(outline(routine.steps), ['navigate', 'click Edit', 'fill Bed', 'click Store']);
  assert.deepEqual(await passes({ Sage: 'Mint', porch: 'yard' }), [{ bed: 'yard', key: 'mentha' }]);
});

test('a request with a login of its own is expected, and a remark under the pointer is no part of a name', async () => {
  const row = (name) =>
    `<tr><td>${name}<i> (guest)</i><td><button id="${name}" onclick="drop('${name}')">Remove</button>`;
  const page = `<style>td { width: 9em } tr:not(:hover) i { display: none }</style><table>${['Ann', 'Anna', 'Sol'].map(row).join('')}</table>
    <p id="news"></p><script>function drop(name) { const xhr = new XMLHttpRequest();
      xhr.open('DELETE', '/store', true, 'ines', ['low', 'Meadow'].join('-')); xhr.send(JSON.stringify({ name }));
      xhr.onload = () => news.textContent = 'Done' }</script>`;
  const { routine, passes } = await shown({ '/': page }, async (person) => {
    await person.click('#Sol');
    await person.sees('#news', 'Done');
  });
  assert.deepEqual(routine.steps.at(-1).expect.requests, ['DELETE /store']);
  assert.deepEqual(await passes({ Sol: 'Ann' }), [{ name: 'Ann' }]);
  assert.doesNotMatch(await storeContents(rig), /low-Meadow/);
});
