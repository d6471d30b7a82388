import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

test('a download that begins in a new tab is listed by the tab that opened it', async () => {
  const file = (name) => (_, response) =>
    response.writeHead(200, { 'content-disposition': `attachment; filename=${name}.txt` }).end(name);
  const tab = await rig.page(
    '<a href="/bill" target="_blank">Bill</a><button onclick="window.open(`/moved`)">Slip</button>',
    {
      '/bill': file('bill'),
      '/moved': (_, response) => response.writeHead(302, { location: '/slip' }).end(),
      '/slip': file('slip'),
    },
  );
  for (const text of ['Bill', 'Slip', 'Bill']) await tab.call('browser_click', { text });
  const { downloads } = await tab.json('list_downloads', { wait: true });
  assert.deepEqual(downloads.map(({ path }) => readFileSync(path, 'utf8')).sort(), ['bill', 'bill', 'slip']);
});
