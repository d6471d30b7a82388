// Fava: bookkeeping in one page, with suggestions of its own make and a code editor in a dialog.
import fs from 'node:fs';
import path from 'node:path';
import { fromPyPI, serve } from '../../apps/install.mjs';

const ACCOUNTS = ['Assets:Cash', 'Assets:Bank', 'Expenses:Food', 'Expenses:Food:Cafe', 'Expenses:Rent'];

export async function start(folder) {
  const ledger = path.join(folder, 'books.beancount');
  const opened = ACCOUNTS.map((account) => `2024-01-01 open ${account}\n`);
  const spent = ['Baker', 'Grocer', 'Florist', 'Cobbler'].map(
    (payee, at) => `\n2024-02-0${at + 1} * "${payee}" ""\n  Expenses:Food  ${at + 5} EUR\n  Assets:Cash\n`,
  );
  fs.writeFileSync(ledger, ['option "title" "Books"\n', ...opened, ...spent].join(''));
  const fava = path.join(fromPyPI('fava', 'fava==1.29'), 'fava');
  const app = await serve((port) => [fava, ['--host', '127.0.0.1', '--port', port, ledger]]);
  const entries = () => fs.readFileSync(ledger, 'utf8').split(/\n(?=\d)/);
  const find = (pattern) =>
    entries().flatMap((entry) => (pattern.test(entry) ? [entry.slice(11).trim().replace(/\s+/g, ' ')] : []));
  return { find, ...app };
}

async function pick(person, field, letters, account) {
  await person.type(field, letters);
  await person.click('.overlay li', account);
}

async function add(person, kind) {
  await person.click('a.add-transaction');
  await person.click('.overlay h3 button', kind);
}

const saveAndSee = async (person) => {
  await person.click('.overlay [type=submit]');
  await person.sees('.notifications li');
};

export const tasks = {
  'add a transaction': {
    start: '/books/journal/',
    async show(person) {
      await person.click('a.add-transaction');
      await person.type('[placeholder=Payee]', 'Landlord');
      await person.type('[name=narration]', 'March');
      await pick(person, '.overlay [placeholder=Account]', 'Rent', 'Expenses:Rent');
      await person.type('.overlay [placeholder=Amount]', '700 EUR');
      await pick(person, '.overlay [placeholder=Account]:placeholder-shown', 'Bank', 'Assets:Bank');
      await saveAndSee(person);
    },
    changes: {
      Landlord: 'Market',
      March: 'Apples',
      'Expenses:Rent': 'Expenses:Food',
      '700 EUR': '6.40 EUR',
      'Assets:Bank': 'Assets:Cash',
    },
    read: ({ find }) => find(/Market/),
    wanted: ['* "Market" "Apples" Expenses:Food 6.40 EUR Assets:Cash'],
  },
  'add a note': {
    start: '/books/journal/',
    async show(person) {
      await add(person, 'Note');
      await pick(person, '.overlay [placeholder=Account]', 'Cash', 'Assets:Cash');
      await person.type('.overlay textarea', 'Counted the till');
      await saveAndSee(person);
    },
    changes: { 'Assets:Cash': 'Assets:Bank', 'Counted the till': 'New card ordered' },
    read: ({ find }) => find(/ note .*card/),
    wanted: ['note Assets:Bank "New card ordered"'],
  },
  'state a balance': {
    start: '/books/journal/',
    async show(person) {
      await add(person, 'Balance');
      await pick(person, '.overlay [placeholder=Account]', 'Cash', 'Assets:Cash');
      await person.type('.overlay [placeholder=Number]', '125');
      await person.type('.overlay [placeholder=Currency]', 'USD');
      await saveAndSee(person);
    },
    changes: { 'Assets:Cash': 'Expenses:Rent', 125: '88.5' },
    read: ({ find }) => find(/ balance Exp/),
    wanted: ['balance Expenses:Rent 88.5 USD'],
  },
  'delete an entry': {
    start: '/books/journal/',
    async show(person) {
      await person.hover('.payee', 'Grocer');
      await person.click('li.transaction:hover .datecell a');
      await person.click('.overlay button', 'Delete');
      await person.sees('body:not(:has(.overlay))');
    },
    changes: { '2024-02-02': '2024-02-04' },
    read: ({ find }) => find(/2024-02/).map((entry) => entry.split('"')[1]),
    wanted: ['Baker', 'Florist'],
  },
};
