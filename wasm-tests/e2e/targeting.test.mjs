import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails, refIn } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const LOG = `<script>const log = []; onclick = (event) => log.push(event.target.id)</script>`;

test('an element is named by ref, selector or text, and several matches are an error', async () => {
  const tab = await rig.page(`<h1>Save</h1><button id="save">Save</button><button id="all">Save all</button>
    <table><tr><td>Bolt<td><button id="bolt">Edit</button><tr><td>Washer<td><button id="washer">Edit</button></table>
    <p>Read the <span id="terms">terms</span> before you go on, please.</p><button hidden class="twin"></button><button id="shown" class="twin">x</button>${LOG}`);
  const listing = await fails(
    tab.call('browser_click', { text: 'Edit' }),
    'ambiguous',
    /in row "Bolt"\n.*in row "Washer"/,
  );
  await fails(tab.call('browser_click', { selector: 'td button' }), 'ambiguous');
  const targets = [
    { text: 'save' },
    { text: 'Edit', region: 'Washer' },
    { ref: refIn(listing, /Bolt/), selector: '#all' },
    { selector: 'text=Save all' },
    { selector: 'tr:last-child >> text=Edit' },
    { selector: 'button', region: 'Bolt' },
    { text: 'terms' },
    { selector: '.twin' },
  ];
  for (const target of targets) await tab.call('browser_click', target);
  assert.deepEqual(await tab.eval('log'), ['save', 'washer', 'bolt', 'all', 'washer', 'bolt', 'terms', 'shown']);
});

test('bad input gets its code, and the next call works', async () => {
  const tab = await rig.page('<button>Go</button>');
  await fails(tab.call('browser_click', {}), 'invalid_param', /ref, selector or text/);
  await fails(tab.call('browser_click', { selecter: 'a' }), 'invalid_param', /Did you mean `selector`/);
  await fails(tab.call('browser_click', { selector: 'a[[' }), 'invalid_param', /not a valid CSS selector/);
  await fails(tab.call('browser_click', { ref: 'Go' }), 'invalid_param', /like e3/);
  await fails(tab.call('browser_click', { ref: 'e999999' }), 'stale_ref');
  await fails(tab.call('browser_click', { text: 'Stop', timeoutMs: 500 }), 'not_found', /text "Stop"/);
  await fails(tab.call('browser_click', { text: 'Go', tabId: 1 }), 'target_closed');
  await fails(tab.call('browser_click', { x: 9000, y: 9000 }), 'invalid_param', /outside the viewport/);
  await fails(tab.call('browser_press_key', { key: 'Enterr' }), 'invalid_param', /not a key/);
  assert.match(await tab.call('browser_click', { text: 'Go' }), /^clicked button "Go"/);
});

test('a ref lasts through changes to its element, and ends with it', async () => {
  const tab =
    await rig.page(`<ul id="list"><li>Pears <span id="state">Pending</span> <button onclick="this.textContent = 'Undo'">Ship</button></li><li>Figs <button>Ship</button></li></ul>
    <nav><a href="#">Home</a><a href="#" id="cart">Cart (1)</a></nav>`);
  const [ship, cart] = [refIn(tab.opened, /Ship/), refIn(tab.opened, /Cart/)];
  await tab.eval(
    `list.prepend(document.createElement('li')); state.textContent = 'Packed'; cart.textContent = 'Cart (2)'`,
  );
  assert.match(await tab.call('browser_click', { ref: ship }), new RegExp(`~ button "Undo" \\[ref=${ship}\\]`));
  await tab.call('browser_click', { ref: ship });
  await tab.call('browser_click', { ref: cart });

  await tab.eval('list.innerHTML = list.innerHTML');
  await fails(tab.call('browser_click', { ref: ship }), 'stale_ref', /button "Undo" \[ref=e\d+\] in listitem "Pears/);
  const again = await tab.call('browser_reload');
  assert.ok(!again.includes(`[ref=${cart}]`));
  await fails(tab.call('browser_click', { ref: cart }), 'stale_ref');
});

const VIRTUAL = `<div id="view" style="height:120px;overflow:auto"><div id="rows" style="height:4000px;position:relative"></div></div><script>
  const deleted = [];
  const pool = [0, 1, 2, 3].map(() => Object.assign(document.createElement('div'), { innerHTML: '<span></span> <button>Delete</button>' }));
  const paint = () => pool.forEach((row, at) => {
    const index = Math.floor(view.scrollTop / 40) + at;
    row.style = 'position:absolute;top:' + index * 40 + 'px';
    row.firstChild.textContent = 'Invoice ' + index;
    row.lastChild.onclick = () => deleted.push(index);
  });
  rows.append(...pool); paint(); view.onscroll = paint;
</script>`;

test('a row that a virtual list reuses is stale, whether or not the agent has looked since', async () => {
  const tab = await rig.page(VIRTUAL);
  const first = refIn(tab.opened, /Delete/);
  await tab.eval('view.scrollTop = 800; paint()');
  await fails(tab.call('browser_click', { ref: first }), 'stale_ref');
  const twentieth = refIn(await tab.call('browser_snapshot'), /Delete/);
  assert.match(await tab.call('browser_scroll', { selector: '#view', deltaY: 800 }), /Invoice 40/);
  await fails(tab.call('browser_click', { ref: twentieth }), 'stale_ref');
  await tab.call('browser_click', { ref: refIn(await tab.call('browser_snapshot'), /Delete/) });
  assert.deepEqual(await tab.eval('deleted'), [40]);
});

test('a row that comes back as another is stale, however long it was away', async () => {
  const row = (name) => `<li><span>${name}</span> <button onclick="report('deleted', true)">Delete</button></li>`;
  const tab = await rig.page(`<ul id="list">${row('Figs')}${row('Limes')}</ul><p id="out"></p>
    <button onclick="out.innerHTML = '<b>' + ++this.value + '</b>'">Next</button>`);
  const [figs, limes] = [...tab.opened.matchAll(/Delete" \[ref=(e\d+)/g)].map(([, ref]) => ref);
  await tab.eval('(window.away = list.lastChild).remove()');
  for (let click = 0; click < 110; click += 1) await tab.call('browser_click', { text: 'Next' });
  await tab.eval(`away.firstChild.textContent = 'Plums'; list.append(away)`);
  await fails(tab.call('browser_click', { ref: limes }), 'stale_ref');
  assert.deepEqual(tab.site.events, []);
  await tab.call('browser_click', { ref: figs });
  await tab.site.event('deleted');
});

test('tabs that gain elements in turn keep their refs apart', async () => {
  const page = `<button onclick="this.after(Object.assign(document.createElement('button'), { id: ++this.value, textContent: 'New', onclick() { window.hit = this.id } }))">Add</button>`;
  const [tabs, refs] = [[await rig.page(page), await rig.page(page)], []];
  for (let turn = 0; turn < 80; turn += 1) {
    refs.push(refIn(await tabs[turn % 2].call('browser_click', { text: 'Add' }), /^\+.*New/));
  }
  assert.equal(new Set(refs).size, refs.length);
  for (const turn of [0, 41, 78, 79]) {
    await fails(tabs[(turn + 1) % 2].call('browser_click', { ref: refs[turn] }), 'stale_ref');
    await tabs[turn % 2].call('browser_click', { ref: refs[turn] });
    assert.equal(await tabs[turn % 2].eval('hit'), String((turn >> 1) + 1));
  }
});

test('an element that was given another job is stale', async () => {
  const tab = await rig.page(`<button id="only">Save</button>${LOG}`);
  const ref = refIn(tab.opened, /Save/);
  await tab.eval(`only.textContent = 'Delete'`);
  await fails(tab.call('browser_click', { ref }), 'stale_ref', /has become button "Delete"/);
  await fails(tab.call('browser_click', { ref }), 'stale_ref');
  assert.deepEqual(await tab.eval('log'), []);
});

test("each client has its own tab, and one tab's ref means nothing in another", async () => {
  const [one, two] = [
    await rig.page(`<button id="one">Go</button>${LOG}`),
    await rig.page(`<button id="two">Go</button>${LOG}`),
  ];
  await fails(two.call('browser_click', { ref: refIn(one.opened, /Go/) }), 'stale_ref');
  await Promise.all([one, two].map((tab) => tab.call('browser_click', { text: 'Go' })));
  assert.deepEqual([await one.eval('log'), await two.eval('log')], [['one'], ['two']]);
});
