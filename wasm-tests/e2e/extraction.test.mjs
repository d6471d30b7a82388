import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { saved } from './rig/results.mjs';

const rig = await Rig.start();
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
const rowsOf = (from, to) =>
  range(from, to)
    .map((n) => `<tr><td>${n}<td>Item`)
    .join('');
const HEAD = '<thead><tr><th>N<th>Name</thead>';
const CARDS = `<ul id="cards">${range(1, 4)
  .map(
    (n) => `<li class="card"><h3><a href="/p${n}">Lamp ${n}</a></h3>
  <span class="maker">Maker <b>${n}</b></span> <span>$${n}.50</span> <button>Buy</button>`,
  )
  .join('')}</ul>`;

test('spans, header rows, repeated names and a nested table come out right, and can be saved', async () => {
  const tab =
    await rig.page(`<table id="t"><thead><tr><th rowspan=2>Region<th colspan=2>Sales<th rowspan=2>Note<th rowspan=2>Note
    <tr><th>Q1<th>Q2</thead><tbody><tr><td rowspan=2><a href="/n">North</a><td>1<td>-2<td>=SUM(A1)<td>a, "b"
    <tr><td colspan=2>3<td><table><tr><td>x<td>y</table><td><tr hidden><td>No</tbody><tfoot><tr><th>All<td>4</table>`);
  const north = { region: 'North', region_url: tab.site.url('/n') };
  const column = (name, path, fillRate = 1) => ({ name, path, fillRate });
  assert.deepEqual(await tab.json('extract_table', { selector: '#t' }), {
    selector: '#t',
    columns: [
      column('region', 'cell[1]'),
      column('region_url', 'cell[1]@href'),
      column('sales_q1', 'cell[2]'),
      column('sales_q2', 'cell[3]'),
      column('note', 'cell[4]'),
      column('note_2', 'cell[5]', 0.5),
    ],
    rows: [
      { ...north, sales_q1: '1', sales_q2: '-2', note: '=SUM(A1)', note_2: 'a, "b"' },
      { ...north, sales_q1: '3', sales_q2: '3', note: 'x y', note_2: '' },
    ],
    footer: [{ region: 'All', region_url: '', sales_q1: '4', sales_q2: '', note: '', note_2: '' }],
    totalRows: 2,
    truncated: false,
    gaps: [],
  });
  const save = (args) => saved(tab, 'extract_table', { selector: '#t', ...args });
  const csv = await save({ filename: 'sales.csv', maxRows: 1 });
  assert.deepEqual([csv.savedRows, csv.totalRows, csv.truncated], [1, 2, true]);
  const lines = [
    'region,region_url,sales_q1,sales_q2,note,note_2',
    `North,${north.region_url},1,-2,'=SUM(A1),"a, ""b"""`,
    '',
  ];
  assert.equal(String(csv.bytes), lines.join('\r\n'));
  const json = await save({ save: 'json' });
  assert.deepEqual(JSON.parse(String(json.bytes)), json.rows);
});

test('tables and cards are detected, and broken JSON-LD is a gap', async () => {
  const tab =
    await rig.page(`<style>table { width: 300px; height: 100px }</style>${CARDS}<table id="t">${HEAD}${rowsOf(0, 2)}</table><hr>
    <script type="application/ld+json">{"@type":"Product"}</script><script type="application/ld+json">{"a":</script>`);
  const [table, cards, ...others] = await tab.json('detect_tables');
  const facts = { selector: '#t', score: 120_000, rowCount: 2, sampleText: '0 Item', area: 30_000 };
  assert.deepEqual(table, { ...facts, confidence: 0.87, strategy: 'table-rows', warnings: [] });
  assert.deepEqual(
    [cards.selector, cards.rowCount, cards.strategy, others],
    ['#cards', 3, 'sibling-repeated-blocks', []],
  );
  const data = await tab.json('extract_data', { maxRowsPerTable: 1 });
  assert.deepEqual(
    data.tables.map(({ rows }) => rows),
    [
      [{ n: '0', name: 'Item' }],
      [{ title_url: tab.site.url('/p1'), title: 'Lamp 1', maker: 'Maker 1', price: '$1.50' }],
    ],
  );
  assert.deepEqual([data.url, data.structuredData, data.skipped], [tab.site.url('/'), [{ '@type': 'Product' }], []]);
  assert.match(data.gaps[0].reason, /script 2 is not JSON/);
  await fails(tab.call('extract_table', { selector: 'hr' }), 'not_found', /no rows/);
  const code = `return [(await smart.detectTables()).length, (await smart.extractTable('#cards', { maxRows: 2 })).rows.length,
    (await smart.extractData()).tables.length, (await smart.detectSections()).totalDetected]`;
  assert.deepEqual(await tab.json('execute', { code }), [2, 2, 2, 0]);
});

async function collects(tab, count, args) {
  const table = await tab.json('extract_table', { selector: '#t', collect: true, ...args });
  assert.deepEqual(
    table.rows.map(({ n }) => Number(n)),
    range(0, count),
    JSON.stringify(table.gaps),
  );
  return table;
}

test('collect scrolls through a virtual ARIA grid, from wherever it stands', async () => {
  const tab =
    await rig.page(`<div id="t" role="grid" aria-rowcount="61"><div role="row" aria-rowindex="1"><span role="columnheader">N</span></div>
    <div id="box" style="height: 200px; overflow: auto"><div id="all" style="height: 1200px; position: relative"></div></div></div>
    <script>
      (box.onscroll = () => {
        const first = Math.floor(box.scrollTop / 20);
        all.innerHTML = Array.from({ length: 11 }, (_, at) => first + at).filter((n) => n < 60).map((n) =>
          '<div role="row" aria-rowindex="' + (n + 2) + '" style="position: absolute; top: ' + n * 20 + 'px"><span role="gridcell">' + n + '</span></div>').join('');
      })();
      box.scrollTop = 400;
    </script>`);
  const { reachedEnd, totalRows, truncated, clicks, gaps } = await collects(tab, 60);
  assert.deepEqual([reachedEnd, totalRows, truncated, clicks, gaps], [true, 60, false, 0, []]);
});

test('collect follows "load more" and next-page links, without duplicates', async () => {
  const records = (from, to) =>
    range(from, to)
      .map((n) => `<tr data-id="${n}"><td>${n}<td>Row ${n}`)
      .join('');
  const tab = await rig.page(
    `<table id="t">${HEAD}<tbody>${records(0, 2)}</table><a href="/2">Next ›</a>
     <button style="display: none" onclick="report('wrong')">Load more</button>`,
    {
      '/2': `<table id="t">${HEAD}<tbody>${records(1, 4)}</table>
        <button onclick="fetch('/rows.txt').then((r) => r.text()).then((rows) => { t.tBodies[0].innerHTML += rows; this.remove() })">Load more</button>`,
      '/rows.txt': records(4, 6),
    },
  );
  const all = await collects(tab, 6);
  assert.deepEqual([all.reachedEnd, all.totalRows, all.clicks], [true, 6, 2]);
  await tab.call('browser_navigate', { url: tab.site.url('/') });
  const some = await collects(tab, 3, { maxRows: 3 });
  assert.deepEqual([some.reachedEnd, some.totalRows, some.truncated], [false, null, true]);
});

test('equal rows on two pages are two rows, and a page that only comes again is none', async () => {
  const table = (fares) => `<table id="t"><tr><th>Fare${[...fares].map((fare) => `<tr><td>${fare}`).join('')}</table>`;
  const next = (to) => `<a rel="next" href="/${to}">Next</a>`;
  const tab = await rig.page(table('amm') + next(2), {
    '/2': table('mbm') + next(3),
    '/3': table('mbm') + next(4),
    '/4': table('m'),
    '/stuck': table('ab') + next('stuck?again'),
  });
  const collect = async () => {
    const { rows, reachedEnd, warnings } = await tab.json('extract_table', { selector: '#t', collect: true });
    return [rows.map(({ fare }) => fare).join(''), reachedEnd, warnings?.[0].slice(0, 12)];
  };
  assert.deepEqual(await collect(), ['ammmbmmbmm', true, 'Rows 3 and 4']);
  await tab.call('browser_navigate', { url: tab.site.url('/stuck') });
  assert.deepEqual(await collect(), ['ab', false, undefined]);
});

test('a virtual list of equal rows without keys has each once', async () => {
  const tab =
    await rig.page(`<div id="box" style="height:100px;overflow:auto"><div id="t" role="grid" style="height:600px;position:relative"></div></div><script>
    const row = (n) => '<div role="row" style="position:absolute;height:20px;top:' + n * 20 + 'px"><span role="gridcell">Metro</span></div>';
    (box.onscroll = () => t.innerHTML = [0, 1, 2, 3, 4].map((n) => row(n + Math.floor(box.scrollTop / 20))).join(''))()</script>`);
  const { rows, reachedEnd } = await tab.json('extract_table', { selector: '#t', collect: true });
  assert.deepEqual([rows.length, reachedEnd], [30, true]);
});

test('collect follows a pager of numbers alone, if it can tell the current one', async () => {
  const pager = (current, mark) =>
    [1, 2, 3].map((n) => (n === current ? mark(n) : `<a href="/${n}">${n}</a>`)).join(' ');
  const page = (n, mark) => `<table id="t">${HEAD}${rowsOf(2 * n - 2, 2 * n)}</table><p>${pager(n, mark)}</p>`;
  const tab = await rig.page(
    page(1, (n) => `<b>${n}</b>`),
    {
      '/2': page(2, (n) => `<a href="/${n}" aria-current="page">${n}</a>`),
      '/3': page(3, (n) => `<span class="is-active"><a href="/${n}">${n}</a></span>`),
      '/unmarked': page(1, (n) => `<a href="/${n}">${n}</a>`),
    },
  );
  const all = await collects(tab, 6);
  assert.deepEqual([all.reachedEnd, all.clicks], [true, 2]);
  await tab.call('browser_navigate', { url: tab.site.url('/unmarked') });
  const first = await collects(tab, 2);
  assert.deepEqual([first.reachedEnd, first.clicks, first.gaps.length], [false, 0, 1]);
});

test("collect leaves a wizard's Next alone, and keeps its rows when the page goes away", async () => {
  const tab = await rig.page(
    `<form action="/ordered"><table id="t">${HEAD}${rowsOf(0, 2)}</table><button>Next</button></form>`,
    {
      '/dying': `<table id="t">${HEAD}${rowsOf(0, 2)}</table><button onclick="alert('Expired')">Load more</button>`,
    },
  );
  const wizard = await collects(tab, 2);
  assert.deepEqual([wizard.reachedEnd, wizard.clicks], [false, 0]);
  assert.match(wizard.gaps[0].reason, /"Next" may do more/);
  await tab.call('browser_navigate', { url: tab.site.url('/dying') });
  const blocked = await collects(tab, 2);
  assert.deepEqual([blocked.reachedEnd, blocked.gaps.length], [false, 1]);
});

test('sections come as a tree', async () => {
  const tab = await rig.page(`<style>body { margin: 0 } body * { margin: 0; width: 300px; height: 50px }</style>
    <main id="m"><div data-component="Hero"><h1>Lamps</h1><a href="/">Go</a></div></main>
    <div role="navigation" aria-label="Foot" style="margin-top: 5000px"></div><div class="Cart__list"></div>`);
  const { sections, viewport, ...rest } = await tab.json('detect_sections');
  const shared = {
    selectorVerified: true,
    box: { x: 0, y: 0, width: 300, height: 50 },
    inViewport: true,
    interactiveCount: 1,
    textLength: 8,
    headings: ['Lamps'],
  };
  const hero = {
    role: 'component',
    source: 'data-attr',
    name: 'Hero',
    selector: 'main:nth-of-type(1) > div:nth-of-type(1)',
    ...shared,
    children: [],
  };
  assert.deepEqual(sections[0], {
    role: 'main',
    source: 'semantic-tag',
    name: 'Lamps',
    selector: '#m',
    ...shared,
    children: [hero],
  });
  assert.deepEqual(
    sections.slice(1).map(({ source, name, inViewport }) => [source, name, inViewport]),
    [
      ['aria-landmark', 'Foot', false],
      ['class-hint', null, false],
    ],
  );
  assert.deepEqual(viewport, await tab.eval('({ width: innerWidth, height: innerHeight })'));
  assert.deepEqual(rest, { url: tab.site.url('/'), totalDetected: 4, truncated: false, gaps: [] });
});
