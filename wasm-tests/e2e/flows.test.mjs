// A routine's loops, branches, calls, values and files.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { Rig, until } from './rig/index.mjs';
import { endpoint, storeContents } from './rig/training.mjs';

const rig = await Rig.start({ env: { TABROOST_KEYCHAIN: '0' } });

const TABLE = { role: 'table', name: 'Invoices' };
const html = (make) => (request, response) =>
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
    .end(make(new URL(request.url, 'http://a').searchParams));

/** Two invoices a page. A reminder is noted, and an archived invoice leaves the list. */
async function books(next = 'Next page', count = 'from') {
  const invoices = [
    ['A-1', 'Ash', '1.250,50 €'],
    ['A/2', '=Beech', '20,00 €'],
    ['A-3', 'Cork & Co', '300,00 €'],
  ];
  const [remind, archive] = [
    endpoint(),
    endpoint(({ id }) => [
      200,
      invoices.splice(
        invoices.findIndex(([it]) => it === id),
        1,
      ),
    ]),
  ];
  const post = (path, id) => `fetch('${path}', { method: 'POST', body: JSON.stringify({ id: '${id}' }) })`;
  const row = ([id, customer, total]) => `<tr><td><a href="/invoice?id=${id}">${id}</a><td>${customer}<td>${total}<td>
    <button onclick="${post('/remind', id)}">Remind</button> <button onclick="${post('/archive', id)}.then(() => location.reload())">Archive</button>`;
  const site = await rig.site({
    '/': html((query) => {
      const from = Number(query.get(count));
      return `<table aria-label="Invoices"><thead><tr><th>Number<th>Customer<th>Total<th>Actions<tbody>${invoices
        .slice(from, from + 2)
        .map(row)
        .join('')}</table>
        ${from + 2 < invoices.length ? `<a href="/?${count}=${from + 2}">${next}</a>` : ''}`;
    }),
    '/invoice': html(
      (query) => `<h1>Invoice ${query.get('id')}</h1><a href="/file?id=${query.get('id')}">Download</a>`,
    ),
    '/file': (request, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=doc.pdf' }).end(request.url),
    '/remind': remind,
    '/archive': archive,
  });
  return { site, reminded: () => remind.bodies.map(({ id }) => id) };
}

async function run(site, steps, { params, ...args } = {}) {
  const client = await rig.client();
  const routine = { params, steps: [{ action: 'navigate', url: site.url('/') }, ...steps] };
  await client.call('save_routine', { name: 'flow', routine });
  return client.json('run_routine', { name: 'flow', ...args });
}

const inRow = (name, path) => ({
  action: 'click',
  target: { role: 'button', name, row: ['{{invoice.number}}'] },
  expect: { requests: [`POST ${path}`] },
});
const everyInvoice = (...steps) => [
  { action: 'for_each_page', target: TABLE, steps: [{ action: 'for_each', target: TABLE, as: 'invoice', steps }] },
];

test('each item of each page takes its own branch', async () => {
  const { site, reminded } = await books('Következő', 'offset');
  const { failure, outputs, steps } = await run(
    site,
    everyInvoice({
      action: 'if',
      value: '{{invoice.total}}',
      above: 100,
      steps: [inRow('Remind', '/remind')],
      else: [{ action: 'set', output: 'spared', value: '{{invoice.customer}}' }],
    }),
  );
  assert.deepEqual(
    [failure, reminded(), outputs, steps[1].note],
    [undefined, ['A-1', 'A-3'], { spared: ['=Beech'] }, '2 pages'],
  );
});

test('a loop stops where its steps shift the pages under it', async () => {
  const { site } = await books();
  const { failure } = await run(site, everyInvoice(inRow('Archive', '/archive')));
  assert.match(failure.reason, /^In page 1: The steps have changed which rows are on the page/);
  assert.equal(failure.acted, true);
});

test('a list is collected across its pages, and each download is kept under its own name', async () => {
  const { site } = await books('Próxima');
  const { failure, files } = await run(site, [
    { action: 'collect', target: TABLE, next: { name: 'Próxima' }, output: 'all', file: 'invoices.csv' },
    {
      action: 'for_each',
      list: 'all',
      file: 'invoices.csv',
      steps: [
        { action: 'navigate', url: '{{item.number_url}}' },
        { action: 'read_text', target: { role: 'heading' }, output: 'title' },
        { action: 'click', target: { role: 'link', name: 'Download' } },
        { action: 'keep_download', file: 'bills/{{item.number}} {{item.customer}}' },
      ],
    },
  ]);
  assert.equal(failure, undefined);
  assert.deepEqual(
    files.map((path) => basename(path)),
    ['invoices.csv', 'A-1 Ash.pdf', 'A_2 _Beech.pdf', 'A-3 Cork & Co.pdf', 'invoices-2.csv'],
  );
  const [list, , second, , details] = files.map((path) => readFileSync(path, 'utf8'));
  assert.match(
    list,
    /^\ufeffNumber,Number URL,Customer,Total,Actions\r\nA-1,.*\r\nA\/2,http.*,'=Beech,"20,00 €",.*\r\nA-3,.*\r\n$/,
  );
  assert.equal(second, '/file?id=A/2');
  assert.match(details, /,title\r\n.*,Invoice A-1\r\n/);
});

test('what a page said stays text in an address and a script, and cannot name a secret', async () => {
  const said = `a&b='); window.ran = ('`;
  const site = await rig.site({ '/': `<h1>${said}</h1><h2>{{secret:code}}</h2><input aria-label="Note">` });
  const { failure, outputs } = await run(site, [
    { action: 'read_text', target: { locators: { css: 'h1' } }, output: 'said' },
    { action: 'navigate', url: site.url('/?q={{said}}&on={{today}}') },
    {
      action: 'evaluate',
      expression: `[('{{said}}'), ...new URLSearchParams(location.search).values()]`,
      output: 'seen',
    },
    { action: 'read_text', target: { locators: { css: 'h2' } }, output: 'bait' },
    { action: 'fill', target: { name: 'Note' }, value: '{{bait}}' },
  ]);
  assert.deepEqual(outputs.seen, [said, said, new Date().toLocaleDateString('sv')]);
  assert.deepEqual([failure.step, failure.code], [5, 'policy_denied']);
});

test('a routine logs in by another one if it has to, with a one-time code', async () => {
  const key = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';
  const codeAt = (now) => {
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(Math.floor(now / 30_000)));
    const digest = createHmac('sha1', '12345678901234567890').update(counter).digest();
    return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
  };
  let isIn = false;
  const login = endpoint(({ code }) => {
    isIn = [0, 30_000].some((ago) => code === codeAt(Date.now() - ago));
    return [isIn ? 200 : 403, {}];
  });
  const form = `<input aria-label="Code" id="code"><button onclick="fetch('/login', { method: 'POST',
    body: JSON.stringify({ code: code.value }) }).then(() => location.reload())">Log in</button>`;
  const site = await rig.site({ '/': html(() => (isIn ? '<h1>Balance 12</h1>' : form)), '/login': login });
  const stored = await rig.workspace.run(['secret', 'set', 'code', '--totp', '--origin', site.url('/')], {
    input: key.toLowerCase(),
  });
  assert.equal(stored.status, 0, stored.stderr);
  const client = await rig.client();
  await until('the secret', async () => (await client.call('get_capabilities')).includes(site.url('')));
  const steps = [
    { action: 'fill', target: { name: 'Code' }, value: '{{code}}' },
    { action: 'click', target: { name: 'Log in' }, expect: { requests: ['POST /login'] } },
  ];
  await client.call('save_routine', { name: 'log-in', routine: { params: [{ name: 'code', secret: true }], steps } });
  const task = [
    {
      action: 'if',
      condition: { selector: '#code', state: 'visible' },
      steps: [{ action: 'call', routine: 'log-in', params: { code: '{{secret:code}}' } }],
    },
    { action: 'read_text', target: { role: 'heading' }, output: 'heading' },
    { action: 'set', output: 'balance', value: '{{heading}}', pattern: '\\d+' },
  ];
  for (const branch of ['then', 'else']) {
    const { failure, steps, outputs } = await run(site, task);
    assert.deepEqual([failure, steps[1].note, outputs.balance], [undefined, branch, '12']);
  }
  assert.equal(login.bodies.length, 1);
  assert.doesNotMatch(await storeContents(rig), new RegExp(key, 'i'));
  assert.match(
    (await client.json('export_routine', { name: 'flow', format: 'skill' })).content,
    /name: "log-in", routine/,
  );
});

test('a dry run holds back a write that no step expects, and a failure keeps its picture', async () => {
  const save = endpoint();
  const site = await rig.site({
    '/': `<input aria-label="Note" oninput="fetch('/save', { method: 'POST', body: '{}' })">`,
    '/save': save,
  });
  const { dryRun } = await run(site, [{ action: 'fill', target: { name: 'Note' }, value: 'x' }], { dryRun: true });
  assert.deepEqual(
    [dryRun, save.bodies],
    ['Stopped at step 1. The page was about to send POST /save, which was held back.', []],
  );

  const { failure } = await run(site, [{ action: 'set', output: 'due', value: 'soon', addDays: 1 }]);
  assert.match(failure.reason, /"soon" is not a date/);
  const { stdout } = await rig.cli(['call', 'get_picture', JSON.stringify({ pictureId: failure.pictureId }), '--json']);
  assert.equal(JSON.parse(stdout).data, readFileSync(failure.picture, 'base64'));
});
