// The calls that wait for an input's effect are sent with the input, and must not get ahead of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body, fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const STALL = '<script>const stall = () => { for (const end = Date.now() + 150; Date.now() < end; ); }</script>';

test('the reply has the effect of the last event, however slow the earlier ones are', async () => {
  const tab = await rig.page(`${STALL}<p id="out">None</p>
    <button onpointermove="stall()" onmousedown="stall()" onclick="out.textContent = 'Once'" ondblclick="out.textContent = 'Twice'">Go</button>
    <input aria-label="Note" oninput="stall(); out.textContent = value.length + ' letters'">`);
  assert.match(await tab.call('browser_click', { text: 'Go' }), /Once/);
  assert.match(await tab.call('browser_double_click', { text: 'Go' }), /Twice/);
  assert.match(await tab.call('browser_type', { label: 'Note', text: 'lamp' }), /4 letters/);
});

test('a press whose release the page never sees is answered', async () => {
  const tab = await rig.page(`<p id="out"></p>
    <button onmousedown="alert('Pressed'); out.textContent = 'After'">Ask</button>
    <select aria-label="Size" onmousedown="out.textContent = 'Opened'"><option>Small</select>`);
  assert.match(await tab.call('browser_click', { text: 'Ask' }), /alert dialog "Pressed" is open/);
  assert.match(await tab.call('handle_dialog', { accept: true }), /After/);
  assert.match(await tab.call('browser_click', { selector: 'select' }), /Opened/);
});

test('a press that was stopped is no success, though the page leaves just after it', async () => {
  const tab = await rig.page(
    `<button id="other">Other</button><button onpointerover="cover()">Pay</button>
    <div id="trap" hidden style="position:fixed;inset:0"></div>
    <script>const cover = () => { trap.hidden = false; setTimeout(() => location.assign('/next'), 300) }</script>`,
    { '/next': 'Next' },
  );
  await tab.call('browser_hover', { text: 'Other' });
  await fails(tab.call('browser_click', { text: 'Pay', timeoutMs: 2000 }), 'not_found');
});

test('a page that may run no scripts shows what a click and typing did', async () => {
  const headers = { 'content-type': 'text/html', 'content-security-policy': 'sandbox' };
  const page = '<details><summary>More</summary>Inside</details><input aria-label="Note">';
  const tab = await rig.page((_, response) => response.writeHead(200, headers).end(page));
  assert.match(await tab.call('browser_click', { text: 'More' }), /Inside/);
  assert.deepEqual(body(await tab.call('browser_type', { label: 'Note', text: 'lamp' })), [
    '~ textbox "Note" [ref]: lamp',
  ]);
});
