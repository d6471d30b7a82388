// For each widget's page: what a person does there, the values for a replay, and what the widget must then hold.
import { until } from '../e2e/rig/index.mjs';
import { endpoint, save, train, valuesFor } from '../e2e/rig/training.mjs';
import { widgetPage } from './bundle.mjs';

const CODE = 'if (ready) {\n  go();\n}';
const SAVE = `<button id="save" style="position:absolute;left:560px;top:8px" onclick="fetch('/save', { method: 'POST',
  body: JSON.stringify({ held: read() }) }).then(() => (news.textContent = 'Stored'))">Store</button><p id="news" role="status"></p>`;

const picking = (opener, option) => ({
  async show(person) {
    await person.click(opener);
    await person.click(option, 'Lyon');
  },
  changes: { Lyon: 'Porto' },
  held: 'Porto',
});

export const WIDGET_TASKS = {
  choices: picking('.choices', '[role=option]'),
  codemirror: { show: (person) => person.retype('.cm-content', 'stop'), changes: { stop: CODE }, held: CODE },
  'dnd-kit': {
    async show(person) {
      await person.drag(['p', 'Wash'], ['p', 'Iron'], () => person.sees('[aria-pressed=true]'));
      // The library swallows clicks until a timer of 50 ms, which this one is queued behind.
      await person.tab.eval('new Promise((resolve) => setTimeout(resolve, 50))');
    },
    changes: { Wash: 'Dry', Iron: 'Fold' },
    held: ['Wash', 'Iron', 'Fold', 'Dry'],
  },
  flatpickr: {
    async show(person) {
      await person.click('#it');
      await person.sees('.flatpickr-calendar.open');
      await person.click('.flatpickr-next-month');
      await person.click('[aria-label="Februar 7, 2031"]');
    },
    changes: { '2031-02-07': '2031-05-04' },
    held: '04.05.2031',
  },
  imask: {
    show: (person) => person.type('#it', 'ab123456'),
    changes: { 'ab-123/456': 'xy654321' },
    held: 'xy-654/321',
  },
  nouislider: { show: (person) => person.click('#it'), changes: { 40: '63' }, held: 63 },
  quill: {
    async show(person) {
      await person.type('.ql-editor', 'Pay ');
      await person.click('.ql-bold');
      await person.keys('now');
    },
    changes: { 'Pay <b>now</b>': '<i>Ship</i> it' },
    held: [{ insert: 'Ship', attributes: { italic: true } }, { insert: ' it\n' }],
  },
  'react-select': {
    async show(person) {
      await person.type('[class*=-control]', 'Ly');
      await person.sees('[role=option]', 'Lyon');
      await person.press('Enter');
    },
    changes: { Lyon: 'Porto' },
    held: 'Porto',
  },
  tagify: {
    async show(person) {
      await person.type('.tagify__input', 'urgent\n');
      await person.sees('.tagify__tag');
    },
    changes: { urgent: 'fragile' },
    held: ['fragile'],
  },
  'tom-select': picking('.ts-control', '.ts-dropdown [role=option]'),
};

/** Demonstrates a widget's task and replays it with other values. Gives the routine, the run and what was stored. */
export async function replayWidget(rig, name) {
  const [[html, routes], stored] = [await widgetPage(name), endpoint()];
  const site = await rig.site({ '/': html + SAVE, '/save': stored, ...routes });
  const { client, runId, person } = await train(rig, site);
  await WIDGET_TASKS[name].show(person);
  await person.click('#save');
  await until('the demonstration to be stored', () => stored.bodies.length);
  await person.sees('#news', 'Stored');
  const routine = await save(client, runId);
  const run = await client.json('run_routine', { name: runId, params: valuesFor(routine, WIDGET_TASKS[name].changes) });
  return { routine, run, held: stored.bodies[1]?.held };
}
