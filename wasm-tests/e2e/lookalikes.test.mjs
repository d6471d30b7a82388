// Controls that do not say what they are, or that hide their field.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const fill = (tab, field, value) => tab.call('browser_fill_form', { fields: [{ ...field, value }] });

const LIST = `<ul id="trees" hidden style="position:absolute;margin:0;width:200px;background:white"
  onclick="chosen = event.target.textContent; hidden = true; show(chosen)"><li style="padding:8px">Oak<li style="padding:8px">Elm</ul>
  <script>let chosen</script>`;

test('a suggestion is picked in a field without a role, which is no secret for calling itself a password', async () => {
  const tab = await rig.page(`<div class="tree-select"><input id="tree" aria-label="Tree" autocomplete="new-password"
    oninput="trees.hidden = false"></div>${LIST}<script>const show = (text) => { tree.value = text }</script>`);
  assert.match(await fill(tab, { label: 'Tree' }, 'Elm'), /: Elm/);
  assert.equal(await tab.eval('chosen'), 'Elm');
});

test('a dropdown made of plain boxes takes a value', async () => {
  const tab = await rig.page(`<div id="tree" class="x-select" style="cursor:pointer;width:200px"
    onclick="trees.hidden = false">Choose</div>${LIST}<script>const show = (text) => { tree.textContent = text }</script>`);
  await fill(tab, { selector: '#tree' }, 'Elm');
  assert.equal(await tab.eval('chosen'), 'Elm');
});

test('a slider whose input is clipped away in its thumb is listed and set', async () => {
  const tab = await rig.page(`<div style="width:20px;height:20px;background:navy;position:relative">
    <div style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)"><input id="heat" type="range" aria-label="Heat"></div></div>`);
  assert.match(tab.opened, /slider "Heat".*: 50/);
  await fill(tab, { label: 'Heat' }, 72);
  assert.equal(await tab.eval('heat.value'), '72');
});

test("a label names a date's group, though each part has it in its own name", async () => {
  const part = (name, most) =>
    `<input role="spinbutton" size="4" aria-label="${name}, Due" aria-valuemax="${most}" oninput="ariaValueNow = value">`;
  const tab = await rig.page(`<span id="due" onclick="0">Due</span>
    <div role="group" aria-labelledby="due">${part('month', 12)}${part('day', 31)}${part('year', 9999)}</div>`);
  await fill(tab, { label: 'Due' }, '2031-03-04');
  assert.deepEqual(await tab.eval(`[...document.querySelectorAll('input')].map(({ value }) => value)`), [
    '03',
    '04',
    '2031',
  ]);
});

test("a plain table's cell is set through the field or the select that a double click opens", async () => {
  const tab = await rig.page(`<table><tr><td id="count" ondblclick="edit(this, '<input>')">1
    <td id="size" ondblclick="edit(this, '<select><option>S<option>XL</select>')">S</table><script>function edit(cell, html) {
    cell.innerHTML = html; const field = cell.firstChild; field.focus();
    field.onkeydown = ({ key }) => { if (key === 'Enter') cell.textContent = field.value } }</script>`);
  await fill(tab, { selector: '#count' }, '8');
  await fill(tab, { selector: '#size' }, 'XL');
  assert.equal(await tab.eval('count.textContent + size.textContent'), '8XL');
});

test('a struck-out price is not the price of a card', async () => {
  const card = (name, price) => `<li><h3>${name}</h3><s>$${price + 9}.00</s> <b>$${price}.00</b></li>`;
  const tab = await rig.page(`<ul>${card('Lamp', 20)}${card('Desk', 70)}${card('Rug', 40)}</ul>`);
  const [{ price, old_price: oldPrice }] = (await tab.json('extract_table', { selector: 'ul' })).rows;
  assert.deepEqual([price, oldPrice], ['$20.00', '$29.00']);
});

test("a field without a name goes by its section's heading", async () => {
  const tab =
    await rig.page(`<section aria-labelledby="title"><a href="#title">Body</a><h2 id="title" onclick="0">Body</h2>
    <div id="text" contenteditable></div></section>`);
  await fill(tab, { label: 'Body' }, 'Open at nine');
  await tab.call('browser_select_text', { label: 'Body', text: 'nine' });
  assert.deepEqual(await tab.eval('[text.textContent, String(getSelection())]'), ['Open at nine', 'nine']);
});

test("square boxes that share a name hold one code, unless they are a table's", async () => {
  const box = (name) => `<input aria-label="${name}" style="width:24px;height:24px"
    oninput="nextElementSibling?.focus()">`;
  const tab = await rig.page(`<p id="code">${box('Code').repeat(4)}</p>
    <table><tr>${`<td>${box('Hours')}`.repeat(4)}</table>`);
  await fill(tab, { label: 'Code' }, '7315');
  assert.deepEqual(await tab.eval('[...code.children].map(({ value }) => value)'), [...'7315']);
  await fails(fill(tab, { label: 'Hours' }, '8'), 'ambiguous', /4 elements match/);
});
