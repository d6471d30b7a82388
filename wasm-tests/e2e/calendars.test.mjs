// The ways in which a date field and its calendar work together. `held` is what the page would send.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start();
const fill = (tab, value) => tab.call('browser_fill_form', { fields: [{ label: 'Due', value }] });

/** Runs in the page. The options are code: `onDay` for a click on a day, `onText` for a text that names one. */
function calendar({ onDay, onText = '', footer = '', hasShadow = false }) {
  const root = hasShadow ? sheet.attachShadow({ mode: 'open' }) : sheet;
  const day = (_, at) =>
    `<button type="button" aria-pressed="${at + 1 === chosen}" onclick="pick(${at + 1})"><span>${at + 1}</span></button>`;
  const draw = () => {
    root.innerHTML = `<p>March 2031</p>${Array.from({ length: 31 }, day).join('')}${footer}`;
  };
  const run = (code, number) => {
    new Function('day', code)(number);
    draw();
  };
  Object.assign(window, {
    chosen: 0,
    held: '',
    pick: (number) => run(onDay, number),
    take() {
      due.value = held = chosen ? `${chosen}.03.2031` : '';
      sheet.hidden = true;
    },
  });
  due.oninput = () => run(onText, Number(due.value.match(/^(\d+)\.03\.(20)?31/)?.[1] ?? 0));
  draw();
}

const page = (options, field = 'onclick="sheet.hidden = false"') =>
  rig.page(`<form onsubmit="event.preventDefault(); report('sent', held)"><input id="due" aria-label="Due" ${field}></form>
    <div id="sheet" hidden style="position: absolute; width: 300px; margin-top: -12px; background: #eee"></div>
    <script>(${calendar})(${JSON.stringify(options)})</script>`);

const PLAIN = { onDay: 'chosen = day; take()' };
const BY_KEYS = `role="combobox" aria-expanded="false" onkeydown="if (event.altKey && event.key === 'ArrowDown') sheet.hidden = false"`;

for (const [kind, options, field] of [
  ['wants an OK', { onDay: 'chosen = day', footer: '<button onclick="take()">OK</button>' }],
  ['wants its button, by another word', { onDay: 'chosen = day', footer: '<button onclick="take()">Valider</button>' }],
  ['only proposes a typed day', { ...PLAIN, onText: 'chosen = day' }],
  [
    'takes a chosen day back on a click',
    { onDay: 'chosen = chosen === day ? 0 : day; take()', onText: 'chosen = day; held = due.value' },
  ],
  ['is drawn in a shadow root', { ...PLAIN, hasShadow: true }],
  ['opens only by keys', PLAIN, BY_KEYS],
]) {
  test(`a calendar that ${kind} gets the date, however it is spelt`, async () => {
    for (const date of ['2031-03-24', '24.03.2031', '24 March 2031']) {
      const tab = await page(options, field);
      await fill(tab, date);
      assert.equal(await tab.eval('held'), '24.03.2031', date);
    }
  });
}

test('a read-only field after its caption is still found once its calendar shows a select', async () => {
  const field = 'readonly style="cursor: pointer" onclick="sheet.hidden = false"';
  const tab = await page({ ...PLAIN, footer: '<select><option>2031</select>' }, field);
  await tab.eval(`due.ariaLabel = null; due.after(sheet); sheet.style.margin = 0;
    document.body.insertAdjacentHTML('afterbegin', '<label>Due</label>')`);
  await fill(tab, '2031-03-24');
  assert.equal(await tab.eval('held'), '24.03.2031');
});

test('Enter goes to the field after a day was clicked', async () => {
  const tab = await page(PLAIN);
  await tab.call('browser_type', { label: 'Due', text: '2031-03-24', submit: true });
  assert.equal(await tab.site.event('sent'), '24.03.2031');
});

test('a date that may mean two days is said to be the one that the calendar took', async () => {
  const tab = await page({ ...PLAIN, onText: 'chosen = day' });
  assert.match(await fill(tab, '11.03.2031'), /its calendar took that as 2031-03-11/);
});

test('a date with a short year counts only if the calendar takes it', async () => {
  const proposing = await page({ ...PLAIN, onText: 'chosen = day' });
  assert.match(await fill(proposing, '24.03.31'), /it now holds "24.03.2031"/);
  assert.equal(await proposing.eval('held'), '24.03.2031');

  const deaf = await page(PLAIN);
  await fails(fill(deaf, '24.03.31'), 'rejected', /may mean more than one day/);
  assert.deepEqual(await deaf.eval('[due.value, held]'), ['', '']);

  const plain = await rig.page('<input id="due" aria-label="Due">');
  await fill(plain, '1.2.30');
  assert.equal(await plain.eval('due.value'), '1.2.30');
});

test('a combobox whose options are dates gets the option', async () => {
  const tab =
    await rig.page(`<input id="due" role="combobox" aria-label="Due" aria-controls="days" onclick="days.hidden = false">
    <ul id="days" role="listbox" hidden onclick="due.value = window.held = event.target.textContent; hidden = true">
      <li role="option">2031-03-17</li><li role="option">2031-03-24</li></ul>`);
  await fill(tab, '2031-03-24');
  assert.equal(await tab.eval('window.held'), '2031-03-24');
});

const OPENS_TO_TYPE = 'readonly onclick="sheet.hidden = this.readOnly = false"';
const OK = '<button onclick="held = due.value; sheet.hidden = true">OK</button>';

test('a time, alone or after a date, is typed once the field is open, and confirmed', async () => {
  for (const moment of ['18:30', '24.03.2031 6:30 PM']) {
    const tab = await page({ onDay: '', onText: 'chosen = day', footer: OK }, OPENS_TO_TYPE);
    await fill(tab, moment);
    assert.equal(await tab.eval('held'), moment);
  }
});

test("a time does not press the form's own button, in a bar that floats beside the field", async () => {
  const tab = await rig.page(`<input id="due" aria-label="Due">
    <div style="position: fixed; left: 0; right: 0; height: 60px"><button onclick="window.held = 1">Apply</button></div>`);
  await fill(tab, '18:30');
  assert.deepEqual(await tab.eval('[due.value, window.held ?? 0]'), ['18:30', 0]);
});

test('a date with a time is refused if the calendar does not follow', async () => {
  const tab = await page(PLAIN);
  await fails(fill(tab, '24.03.2031 18:30'), 'rejected', /its calendar did not take/);
  assert.equal(await tab.eval('due.value'), '');
});

test('three fields with the limits of a month, a day and a year take a whole date', async () => {
  const part = (most) => `<input type="number" min="1" max="${most}">`;
  const tab = await rig.page(`<label>Due</label><div>${[12, 31, 9999].map(part).join('/')}</div>`);
  await fill(tab, '2031-03-24');
  assert.deepEqual(
    await tab.eval(`[...document.querySelectorAll('input')].map((it) => it.valueAsNumber)`),
    [3, 24, 2031],
  );
});

test('segments that show only once they have the focus take a date with a time, in twelve hours, and only then one without', async () => {
  const part = (most, more = 'oninput="this.ariaValueNow = Number(this.textContent)"') =>
    `<span role="spinbutton" contenteditable aria-valuemax="${most}" ${more}>--</span>`;
  const half = part(1, `oninput="this.textContent += 'M'"`);
  const tab = await rig.page(`<style>#parts:not(:focus-within, :has([aria-valuenow])) { opacity: 0 }</style>
    <div role="group" aria-label="Due"><div id="parts">${[12, 31, 9999, 12, 59].map((most) => part(most)).join(' ')} ${half}</div>
      <fieldset><legend>Due</legend></fieldset></div>`);
  await fails(fill(tab, '2031-03-24'), 'invalid_param', /has no time of day/);
  await fill(tab, '2031-03-24 18:30');
  assert.equal(await tab.eval('parts.innerText'), '03 24 2031 06 30 PM');
  assert.match(await fill(tab, '2032-04-25'), /its time of day is as it was/);
  assert.equal(await tab.eval('parts.innerText'), '04 25 2032 06 30 PM');
});
