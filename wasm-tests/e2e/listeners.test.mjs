import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const CLICKABLE = '- generic "Open" [clickable] [ref]';

const WAYS = {
  'a listener': `<div id="row">Open</div><script>row.addEventListener('pointerdown', () => {})</script>`,
  'a listener in a page with a `Node` of its own': `<div id="row">Open</div><script>class Node {}
    row.addEventListener('click', () => {})</script>`,
  'a property': `<div id="row">Open</div><script>row.onmouseup = () => {}</script>`,
  'an attribute': `<div onmousedown="go()">Open</div>`,
  'a listener that it got before it was in the page': `<body><script>
    const row = Object.assign(document.createElement('div'), { textContent: 'Open' });
    row.addEventListener('click', () => {}); document.body.append(row)</script>`,
  'a page that is written anew': `<script>onload = () => {
    document.write('<div id="row">Open</div><script>row.onclick = () => {}<\\/script>'); document.close() }</script>`,
  'an attribute in a closed shadow root': `<section><template shadowrootmode="closed"><div onmouseup="go()">Open</div></template></section>`,
};

for (const [way, page] of Object.entries(WAYS)) {
  test(`a page's only clickable element is known by ${way}`, async () => {
    assert.deepEqual(body((await rig.page(page)).opened), [CLICKABLE]);
  });
}

test("a drawing's property and another window's listener count too", async () => {
  const drawing = await rig.page(
    `<svg id="map" aria-label="Open" width="40" height="40"></svg><script>map.onmousedown = () => {}</script>`,
  );
  assert.match(drawing.opened, /"Open" \[clickable\]/);
  const framed = await rig.page(`<iframe id="pane"></iframe><script>
    const row = Object.assign(document.createElement('div'), { textContent: 'Open' });
    row.addEventListener('click', () => {}); pane.contentDocument.body.append(row)</script>`);
  assert.deepEqual(body(framed.opened), ['- iframe [ref]', `  ${CLICKABLE}`]);
});

test('an element becomes clickable when it gets its listener, however late', async () => {
  const tab = await rig.page('<div id="first">Open</div><div id="second">Close</div>');
  assert.deepEqual(body(tab.opened), ['- text: Open', '- text: Close']);
  await tab.eval(`first.addEventListener('click', () => {})`);
  assert.deepEqual(body(await tab.call('browser_snapshot')), [CLICKABLE, '- text: Close']);
  await tab.eval('void (second.onclick = () => {})');
  assert.deepEqual(body(await tab.call('browser_snapshot')), [CLICKABLE, '- generic "Close" [clickable] [ref]']);
});
