// Fields that a page has hidden behind a widget, or has not tied to their labels.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });
const valuesIn = (tab) => tab.eval(`[...document.querySelectorAll('input,select,textarea')].map((it) => it.value)`);

test('a field goes by the caption just before it', async () => {
  const tab =
    await rig.page(`<div><label><span>Town *</span></label><div><p><input placeholder="Type here"></p></div></div>
    <label>Street:</label><br><input><label>Floor</label><input>
    <table><tr><td>Size</td><td><select><option>S<option>L</select></td></tr></table>`);
  await fill(tab, { Town: 'Oslo', Street: 'Elm Row', Floor: '3', Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['Oslo', 'Elm Row', '3', 'L']);
});

test('a caption is not taken for a field that is called otherwise, or is one of several', async () => {
  const tab = await rig.page(`<h2>Billing</h2><p><label>Town <input></label></p>
    <p>Your discount is applied</p><p><input></p>
    <p>Period</p><p><input> <input></p>
    <p>Extras</p><div><h3>Coupon</h3><input></div>
    <p>Total</p><p><input aria-label="Quantity"></p>`);
  for (const label of ['Billing', 'discount', 'Period', 'Extras', 'Total']) {
    await fails(tab.call('browser_type', { label, text: 'x', timeoutMs: 1000 }), 'not_found');
  }
  assert.deepEqual(await valuesIn(tab), ['', '', '', '', '', '']);
});

test("a hidden text area's label leads to the editor in its place", async () => {
  const tab = await rig.page(`<label for="raw">Note</label><textarea id="raw" hidden></textarea>
    <div><button>Bold</button><div id="editor" contenteditable style="min-height: 60px">Old</div></div>`);
  await fill(tab, { Note: 'New words' });
  assert.equal(await tab.eval('editor.innerText.trim()'), 'New words');
});

test('a select and the widget in its place are one control', async () => {
  const tab = await rig.page(`<label id="name" for="own">Size</label>
    <select id="own" style="position: absolute; width: 1px; height: 1px; padding: 0; border: 0; opacity: 0"><option>S<option>L</select>
    <div id="face" role="combobox" aria-labelledby="name" aria-controls="list" tabindex="0" onclick="list.hidden = false">S</div>
    <ul id="list" role="listbox" hidden onclick="own.value = face.textContent = event.target.textContent; hidden = true">
      <li role="option">S</li><li role="option">L</li></ul>`);
  await fill(tab, { Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['L']);
});

test('a row of boxes and a group of radio buttons each go by one name', async () => {
  const box = (at) => `<input aria-label="Pin digit ${at}" maxlength="1" size="1">`;
  const star = (at) => `<input type="radio" name="stars" aria-label="${at}" value="${at}">`;
  const tab = await rig.page(`<form>${[1, 2, 3, 4].map(box).join('')}
    <p><label>Stars</label><span role="radiogroup">${[1, 2, 3].map(star).join('')}</span></p></form>`);
  await fill(tab, { Pin: '4029', Stars: '2' });
  assert.deepEqual((await valuesIn(tab)).slice(0, 4), ['4', '0', '2', '9']);
  assert.equal(await tab.eval('document.forms[0].stars.value'), '2');
});

test('a calendar that opens only on a click, and wants an OK, gets the date', async () => {
  const day = (_, at) => `<button onclick="chosen = ${at + 1}"><span>${at + 1}</span></button>`;
  const tab = await rig.page(`<input id="due" aria-label="Due" onclick="sheet.hidden = false">
    <div id="sheet" hidden style="position: absolute; width: 300px; background: #eee"><p>March 2031</p>
      ${Array.from({ length: 31 }, day).join('')}
      <button onclick="due.value = held = chosen + '.03.2031'; sheet.hidden = true">OK</button></div>
    <script>let chosen, held</script>`);
  await fill(tab, { Due: '2031-03-24' });
  assert.equal(await tab.eval('held'), '24.03.2031');
});

test('a field of one pixel behind drawn boxes, or behind a dropdown, is shown and takes its value', async () => {
  const tiny = 'position: absolute; width: 1px; height: 1px; overflow: hidden; padding: 0; border: 0';
  const tab = await rig.page(`<div style="width: 200px; height: 40px; background: #ddd">
      <input aria-label="Verification" autocomplete="one-time-code" style="${tiny}; opacity: 0"></div>
    <label for="size">Size</label>
    <div style="border: 1px solid; width: 200px; cursor: pointer" onclick="list.hidden = !list.hidden">
      <div style="${tiny}"><input id="size" readonly aria-haspopup="listbox" aria-controls="list"></div><span id="shown">Choose</span></div>
    <ul id="list" role="listbox" hidden onclick="size.value = shown.textContent = event.target.textContent; hidden = true">
      <li role="option">S</li><li role="option">L</li></ul>`);
  assert.match(tab.opened, /textbox "Verification".*textbox "Size"/s);
  await fill(tab, { Verification: '402913', Size: 'L' });
  assert.deepEqual(await valuesIn(tab), ['402913', 'L']);
});

test('a list that takes several says what it still holds', async () => {
  const tab =
    await rig.page(`<div id="box" role="combobox" aria-label="Fruit" aria-controls="list" tabindex="0" onclick="list.hidden = false"><b>Fig</b></div>
    <ul id="list" role="listbox" aria-multiselectable="true" hidden
      onclick="event.target.ariaSelected = true; box.insertAdjacentHTML('beforeend', ' <b>' + event.target.textContent + '</b>'); hidden = true">
      <li role="option" aria-selected="true">Fig</li><li role="option">Plum</li></ul>`);
  assert.match(await fill(tab, { Fruit: 'Plum' }), /it still holds "Fig" too/);
});
