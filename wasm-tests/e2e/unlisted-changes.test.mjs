// What an action changes beyond the text and the controls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { body } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const click = async (tab, text) => body(await tab.call('browser_click', { text })).join('\n');

test('a class, a new shape and a selection are changes, and one that is undone is none', async () => {
  const tab = await rig.page(`<button onclick="classList.add('on')">Star</button>
    <button onclick="this.append(document.createElement('i'))">Tick</button>
    <button onclick="classList.add('on'); classList.remove('on')">Flash</button>
    <button onclick="getSelection().selectAllChildren(words)">Mark</button><p id="words">Some words</p>`);
  assert.match(await click(tab, 'Star'), /^same text and controls, but the style or markup of button "Star" changed/);
  assert.equal(await click(tab, 'Star'), 'no change');
  assert.match(await click(tab, 'Tick'), /markup of button "Tick" changed/);
  assert.equal(await click(tab, 'Flash'), 'no change');
  assert.equal(await click(tab, 'Mark'), 'same text and controls, but the selection changed');
});

test('a page with a canvas is never said to be unchanged', async () => {
  const tab = await rig.page('<button>Zoom</button><canvas></canvas>');
  assert.match(await click(tab, 'Zoom'), /a canvas may have been redrawn/);
});

test("Chrome's reason for stopping a form is shown, each time", async () => {
  const tab = await rig.page(`<form><input id="seat" aria-label="Seat"><button>Reserve</button></form>
    <script>seat.setCustomValidity('Row [9] is full')</script>`);
  assert.doesNotMatch(tab.opened, /full/);
  assert.match(await click(tab, 'Reserve'), /^~ textbox "Seat" \[invalid\] \[ref\] \[error: Row \(9\) is full\]/);
  assert.match(
    await click(tab, 'Reserve'),
    /Chrome refuses textbox "Seat" \[invalid\] \[ref\] \[error: Row \(9\) is full\]/,
  );
});

test('a message that quotes a password is left out', async () => {
  const tab =
    await rig.page(`<form><input type="password" aria-label="PIN" oninput="setCustomValidity(value + ' is weak')">
    <button>Save</button></form>`);
  const replies = (await tab.call('browser_type', { label: 'PIN', text: 'zq7' })) + (await click(tab, 'Save'));
  assert.doesNotMatch(replies, /zq7/);
  assert.match(replies, /\[invalid\]/);
});
