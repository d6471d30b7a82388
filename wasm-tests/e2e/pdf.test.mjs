import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

/** Chrome prints the file, with embedded fonts as real ones have. Its third page has no text. */
async function printed() {
  const page = (html) => `<div style="break-after:page;min-height:9px">${html}</div>`;
  const table = '<table width="500"><tr><td>Größe<td>12,50 €<tr><td>Total<td>99</table>';
  const tab = await rig.page(`<meta charset="utf-8"><title>Bill 7</title>${page(table)}${page('Pay in May')}<hr>`);
  const { data } = await (await tab.outside()).send('Page.printToPDF');
  return Buffer.from(data, 'base64');
}

const BILL = await printed();
const TEXT = /Größe\s12,50 €\nTotal\s99\n+(\[page 2\]\n)?Pay in May/;
const bill = (headers) => (_, response) =>
  response.writeHead(200, { 'content-type': 'application/pdf', ...headers }).end(BILL);

test('a PDF in the tab is named by the snapshot, and read as the page', async () => {
  const tab = await rig.page('Bills', { '/7.pdf': bill() });
  assert.match(await tab.call('browser_navigate', { url: tab.site.url('/7.pdf') }), /read_pdf/);
  const { content, pages, title, gaps } = await tab.json('read_pdf');
  assert.match(content, TEXT);
  assert.deepEqual([pages, title], [3, 'Bill 7']);
  assert.match(gaps[0].reason, /may be scans: 3\./);
  assert.match((await tab.json('get_page_content', { format: 'text' })).content, TEXT);
});

for (const markup of [
  '<iframe src="/7.pdf"></iframe>',
  '<embed src="/7.pdf">',
  '<object data="{{crossUrl}}/7.pdf"></object>',
]) {
  test(`a PDF in ${markup} is read in its place`, async () => {
    const tab = await rig.page(`<h1>Invoice</h1>${markup}<p>Thanks</p>`, { '/7.pdf': bill() });
    assert.match((await tab.json('get_page_content', { format: 'text' })).content, /Invoice.*Pay in May.*Thanks/s);
    assert.match((await tab.json('read_pdf')).content, TEXT);
  });
}

test('a PDF is read from a download, an address and a file, and another kind of file is refused', async () => {
  const tab = await rig.page('<a href="/get">Save</a>', {
    '/get': bill({ 'content-disposition': 'attachment; filename=7.pdf' }),
  });
  await fails(tab.call('read_pdf'), 'not_found', /no PDF/);
  await tab.call('browser_click', { text: 'Save' });
  const [{ path, url }] = (await tab.json('list_downloads', { wait: true })).downloads;
  for (const where of [{ path }, { url }, { path: rig.file('bill.pdf', BILL) }])
    assert.match((await tab.json('read_pdf', where)).content, TEXT);
  await fails(tab.call('read_pdf', { url: '/' }), 'unsupported', /no PDF/);
  await fails(tab.call('read_pdf', { path: rig.file('cut.pdf', BILL.subarray(0, 200)) }), 'unsupported', /damaged/);
});
