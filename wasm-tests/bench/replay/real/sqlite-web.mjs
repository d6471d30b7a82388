// sqlite-web: a database's tables, in pages of rows, with forms whose fields are switched on one by one.
import path from 'node:path';
import { fromPyPI, serve, sql } from '../../apps/install.mjs';

export async function start(folder) {
  const database = path.join(folder, 'garden.db');
  const query = (text) => sql(database, text);
  query('create table plants (id integer primary key, name text, stock integer, bed text)');
  query(`insert into plants (name, stock, bed) values ('Sage', 4, 'south'), ('Mint', 9, 'north'), ('Dill', 2, 'south'),
    ('Mint pepper', 7, 'west'), ('Leek', 30, 'east'), ('Kale', 12, 'east'), ('Chive', 5, 'west')`);
  const program = path.join(fromPyPI('sqlite-web', 'sqlite-web==0.6.4'), 'sqlite_web');
  const app = await serve((port) => [program, ['--no-browser', '--rows-per-page', '5', '--port', port, database]]);
  return { query, ...app };
}

async function inRow(person, text, link) {
  await person.hover('td', text);
  await person.click('tr:hover a', link);
}

export const tasks = {
  'change a number in a row': {
    start: '/plants/content/',
    async show(person) {
      await inRow(person, 'Sage', 'Edit');
      await person.click('[name=chk_stock]');
      await person.retype('#id_stock', '140');
      await person.click('.btn-primary', 'Update');
      await person.sees('.alert-success');
    },
    changes: { Sage: 'Mint', 140: '260' },
    read: ({ query }) => query('select name, stock from plants where stock > 99 order by id'),
    wanted: [
      ['Sage', 140],
      ['Mint', 260],
    ],
  },
  'delete a row that is on another page': {
    start: '/plants/content/',
    async show(person) {
      await inRow(person, 'Dill', 'Delete');
      await person.click('button.btn-primary', 'Delete');
      await person.sees('.alert-success');
    },
    changes: { Dill: 'Chive' },
    read: ({ query }) => query('select name from plants order by id').flat(),
    wanted: ['Sage', 'Mint', 'Mint pepper', 'Leek', 'Kale'],
  },
  'insert a row': {
    start: '/plants/insert/',
    async show(person) {
      await person.retype('#id_id', '50');
      await person.retype('#id_name', 'Fennel');
      await person.retype('#id_stock', '18');
      await person.retype('#id_bed', 'by the shed');
      await person.click('button.btn-primary', 'Insert');
      await person.sees('.alert-success');
    },
    changes: { 50: '51', Fennel: "Lamb's lettuce", 18: '3', 'by the shed': 'cold frame' },
    read: ({ query }) => query('select name, stock, bed from plants order by id desc limit 1'),
    wanted: [["Lamb's lettuce", 3, 'cold frame']],
  },
  'add a column': {
    start: '/plants/',
    async show(person) {
      await person.click('a.btn', 'Add column');
      await person.type('#id_name', 'height');
      await person.choose('#id_type', 'REA');
      await person.click('button.btn-primary', 'Add column');
      await person.sees('.alert-success');
    },
    changes: { height: 'sown', REAL: 'DATE' },
    read: ({ query }) => query(`select name, type from pragma_table_info('plants') where cid > 3`),
    wanted: [
      ['height', 'REAL'],
      ['sown', 'DATE'],
    ],
  },
};
