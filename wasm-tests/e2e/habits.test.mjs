// Habits that widget libraries have, each in a page of a few lines.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();

const fill = (tab, values) =>
  tab.call('browser_fill_form', { fields: Object.entries(values).map(([label, value]) => ({ label, value })) });
const valuesIn = (tab) => tab.eval(`[...document.querySelectorAll('input,select,textarea')].map((it) => it.value)`);

test('a slider whose input is clipped away and read-only is shown, and moved by its keys', async () => {
  const tab = await rig.page(`<div style="width: 200px; height: 20px; background: #ddd">
    <div style="position: absolute" onkeydown="event.preventDefault(); heat.ariaValueNow = heat.value -= event.key === 'ArrowLeft' ? 1 : -1">
      <input id="heat" type="range" readonly value="10" aria-label="Heat" aria-valuenow="10" aria-valuemax="100"
        style="position: absolute; clip: rect(0, 0, 0, 0)"></div></div>`);
  assert.match(tab.opened, /slider "Heat"/);
  await fill(tab, { Heat: 13 });
  assert.equal(await tab.eval('heat.ariaValueNow'), '13');
});

for (const [kind, control] of Object.entries({
  'beside its field': '<p id="tags"></p><input role="combobox" aria-label="Fruit" aria-controls="fruit">',
  'that are options themselves': `<div id="tags" role="listbox" style="border: 1px solid" data-role="option">
    <input role="combobox" aria-label="Fruit" aria-controls="fruit" style="border: 0"></div>`,
})) {
  test(`a picker whose list stays open is believed by tags ${kind}`, async () => {
    const tab = await rig.page(`<div onclick="fruit.hidden = false"><label>Order</label>${control}</div>
      <ul id="fruit" role="listbox" hidden><li role="option">Fig</li><li role="option">Plum</li></ul>
      <script>fruit.onclick = ({ target }) => {
        tags.insertAdjacentHTML('afterbegin', '<b role="' + (tags.dataset.role ?? 'button') + '">' + target.textContent + '</b>');
        target.remove();
      }</script>`);
    await tab.call('browser_select_option', { text: 'Fruit', values: ['Plum'] });
    assert.equal(await tab.eval('tags.innerText.trim()'), 'Plum');
    await tab.eval('fruit.onclick = null');
    await fails(tab.call('browser_select_option', { text: 'Fruit', values: ['Fig'] }), 'rejected');
  });
}

test('an editor that spoils typed lines, and copies its text as a key goes up, sends the right text', async () => {
  const tab = await rig.page(`<label for="raw">Note</label><div>
    <div contenteditable onkeydown="return event.key !== 'Enter'" onkeyup="raw.value = this.innerText">Old</div>
    <textarea id="raw" hidden></textarea></div>`);
  await fill(tab, { Note: 'One\nTwo' });
  assert.equal(await tab.eval('raw.value'), 'One\nTwo');
});

test('an editor that catches a paste in a hidden box gets its lines there', async () => {
  const tab = await rig.page(`<div id="shown" contenteditable aria-label="Note">Old</div>
    <div id="box" contenteditable aria-hidden="true" style="position: fixed; left: -999px"></div><script>
    let model;
    shown.onpaste = () => {
      box.focus();
      setTimeout(() => {
        model = [...box.children].map((line) => line.textContent);
        shown.innerText = model.join('\\n');
        shown.focus();
      });
    };
  </script>`);
  await fill(tab, { Note: 'One\nTwo <b>' });
  assert.deepEqual(await tab.eval('model'), ['One', 'Two <b>']);
});

test('a native slider whose page waits for the key to go up is set, with one change', async () => {
  const tab = await rig.page(`<input type="range" aria-label="Heat" value="10" step="5"
    onkeyup="held = this.value" onchange="changes.push(this.value)"><script>let held; const changes = []</script>`);
  for (const heat of ['65', '0', '5']) {
    await fill(tab, { Heat: heat });
    assert.equal(await tab.eval('held'), heat);
  }
  assert.deepEqual(await tab.eval('changes'), ['65', '0', '5']);
});

test('a clear text area that grows over its code is read back', async () => {
  const tab = await rig.page(`<div style="width: 300px"><textarea aria-label="Code" spellcheck="false" rows="1"
    style="color: transparent; field-sizing: content; width: 100%"></textarea></div>`);
  await fill(tab, { Code: 'if a:\n  b()\n  c()' });
  assert.deepEqual(await valuesIn(tab), ['if a:\n  b()\n  c()']);
});

test('a mask that moves the caret late gets the digits in their order', async () => {
  const tab = await rig.page(`<input aria-label="Account" onkeydown=""
    oninput="this.setSelectionRange(0, 0); setTimeout(() => this.setSelectionRange(99, 99), 40)">`);
  await fill(tab, { Account: '12345' });
  assert.deepEqual(await valuesIn(tab), ['12345']);
});

test('a cell that is drawn anew for its edit, and after it, is set and read back', async () => {
  const tab =
    await rig.page(`<div role="grid"><div role="row" id="row"><div role="gridcell">22</div></div></div><script>
    const draw = (html) => { row.innerHTML = '<div role="gridcell">' + html + '</div>' };
    row.ondblclick = () => { draw('<input>'); row.querySelector('input').focus() };
    row.onkeydown = ({ key, target }) => { if (key === 'Enter') draw(Math.min(target.value, 80)) };
  </script>`);
  const set = (value) => tab.call('browser_fill_form', { fields: [{ selector: '[role=gridcell]', value }] });
  await set('75');
  assert.equal(await tab.eval('row.innerText'), '75');
  await fails(set('99'), 'rejected', /it shows "80"/);
});

test('an option that says more once it is chosen is still known', async () => {
  const tab =
    await rig.page(`<button aria-haspopup="listbox" aria-controls="list" onclick="list.hidden = false">Fruit</button>
    <ul id="list" role="listbox" aria-multiselectable="true" hidden
      onclick="event.target.ariaSelected = true; event.target.insertAdjacentHTML('beforeend', '<p>chosen</p>')">
      <li role="option">Fig</li><li role="option">Plum</li></ul>`);
  await tab.call('browser_select_option', { text: 'Fruit', values: ['Plum'] });
  assert.equal(await tab.eval('list.children[1].ariaSelected'), 'true');
});

test('a list that takes several says what it still holds', async () => {
  const tab =
    await rig.page(`<div id="box" role="combobox" aria-label="Fruit" aria-controls="list" tabindex="0" onclick="list.hidden = false"><b>Fig</b></div>
    <ul id="list" role="listbox" aria-multiselectable="true" hidden
      onclick="event.target.ariaSelected = true; box.insertAdjacentHTML('beforeend', ' <b>' + event.target.textContent + '</b>'); hidden = true">
      <li role="option" aria-selected="true">Fig</li><li role="option">Plum</li></ul>`);
  assert.match(await fill(tab, { Fruit: 'Plum' }), /it still holds "Fig" too/);
});
