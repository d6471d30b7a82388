// I Hate Money: shared expenses, with forms in dialogs and buttons that show under the pointer.
import fs from 'node:fs';
import path from 'node:path';
import { fromPyPI, serve, sql } from '../../apps/install.mjs';

const CODE = 'wet-Harbour-58';

export async function start(folder) {
  const [database, settings] = ['money.db', 'money.cfg'].map((name) => path.join(folder, name));
  fs.writeFileSync(
    settings,
    `SQLALCHEMY_DATABASE_URI = 'sqlite:///${database}'\nSECRET_KEY = 'bench'\nSESSION_COOKIE_SECURE = False\n`,
  );
  const flask = path.join(fromPyPI('ihatemoney', 'ihatemoney==7.2.1'), 'flask');
  const env = { ...process.env, IHATEMONEY_SETTINGS_FILE_PATH: settings };
  const app = await serve((port) => [flask, ['--app', 'ihatemoney.wsgi:application', 'run', '--port', port], { env }]);
  const headers = { authorization: `Basic ${btoa(`boat:${CODE}`)}` };
  const post = (place, fields) =>
    fetch(app.url(`/api/projects${place}`), { method: 'POST', headers, body: new URLSearchParams(fields) });
  await post('', { id: 'boat', name: 'Boat', password: CODE, contact_email: 'crew@example.org' });
  for (const name of ['Ann', 'Anna', 'Piet', 'Sol']) await post('/boat/members', { name });
  for (const [at, what] of ['Rope', 'Diesel', 'Diesel can', 'Paint', 'Charts'].entries())
    await post('/boat/bills', {
      date: `2024-05-0${at + 1}`,
      what,
      payer: 1,
      payed_for: 2,
      amount: 10 + at,
      bill_type: 'Expense',
    });
  return { query: (text) => sql(database, text), ...app };
}

export const logIn = {
  start: '/authenticate?project_id=boat',
  async show(person) {
    await person.retype('#id', 'boat');
    await person.type('#password', `${CODE}\n`);
    await person.sees('#bill_table');
  },
};

async function inRow(person, table, text, control) {
  await person.hover(`${table} td`, text);
  await person.click(`${table} tr:hover ${control}`);
}

export const tasks = {
  'add a bill': {
    start: '/boat/',
    async show(person) {
      await person.click('#new-bill a');
      await person.type('#what', 'Mooring');
      await person.choose('#bill-form #payer', 'Pi');
      await person.retype('#amount', '42.50');
      await person.click('#bill-form [type=submit]');
      await person.sees('#bill_table', 'Mooring');
    },
    changes: { Mooring: 'Ice & fish', Piet: 'Anna', '42.50': '7.25' },
    read: ({ query }) =>
      query(`select amount, name from bill join person on person.id = payer_id where what = 'Ice & fish'`),
    wanted: [[7.25, 'Anna']],
  },
  "change a bill's amount": {
    start: '/boat/',
    async show(person) {
      await inRow(person, '#bill_table', 'Rope', 'a.edit');
      await person.retype('#amount', '99');
      await person.click('form[method=post] [type=submit].btn-primary');
      await person.sees('#bill_table');
    },
    changes: { Rope: 'Diesel', 99: '120' },
    read: ({ query }) => query('select what from bill where amount > 90 order by amount').flat(),
    wanted: ['Rope', 'Diesel'],
  },
  'delete a bill': {
    start: '/boat/',
    async show(person) {
      await inRow(person, '#bill_table', 'Paint', '.delete-bill button');
      await person.click('#bill_table tr:hover .delete-bill button');
      await person.sees('.flash');
    },
    changes: { Paint: 'Charts' },
    read: ({ query }) => query(`select what from bill where id <= 5 order by id`).flat(),
    wanted: ['Rope', 'Diesel', 'Diesel can'],
  },
  'rename a participant': {
    start: '/boat/',
    async show(person) {
      await inRow(person, '#sidebar', 'Sol', '.edit button');
      await person.sees('#weight');
      await person.retype('#name', 'Solveig\n');
      await person.sees('#sidebar', 'Solveig');
    },
    changes: { Sol: 'Ann', Solveig: 'Annika' },
    read: ({ query }) => query('select name from person order by id').flat(),
    wanted: ['Annika', 'Anna', 'Piet', 'Solveig'],
  },
};
