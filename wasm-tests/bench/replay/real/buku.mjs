// buku: bookmarks, with forms that are fetched into dialogs, and tags in a list that takes new entries.
import path from 'node:path';
import { fromPyPI, run, serve, sql } from '../../apps/install.mjs';

export async function start(folder) {
  const [bin, database] = [fromPyPI('buku', 'buku[server]==5.0'), path.join(folder, 'marks.db')];
  run(path.join(bin, 'python'), ['-c', 'import buku, sys; buku.BukuDb(dbfile=sys.argv[1])', database]);
  const query = (text) => sql(database, text);
  for (const [at, [title, tag]] of [
    ['Tides', 'sea'],
    ['Trains', 'travel'],
    ['Trains at night', 'sleep'],
    ['Recipes', 'food'],
  ].entries())
    query(`insert into bookmarks (url, metadata, tags) values ('http://localhost/${at}', '${title}', ',${tag},')`);
  // It would ask each bookmark's site for its title.
  const env = { ...process.env, BUKUSERVER_DB_FILE: database, BUKUSERVER_AUTOFETCH: 'false' };
  const app = await serve((port) => [path.join(bin, 'bukuserver'), ['run', '--port', port], { env }]);
  return { query, ...app };
}

async function inRow(person, text, control) {
  await person.hover('td', text);
  await person.click(`tr:hover ${control}`);
}

async function saveForm(person) {
  await person.click('.btn-primary[type=submit]');
  await person.sees('.alert-success');
}

export const tasks = {
  'add a bookmark': {
    start: '/bookmark/',
    async show(person) {
      await person.click('.nav-tabs a', 'Create');
      await person.type('.modal [name=link]', 'http://localhost/maps');
      await person.type('.modal #title', 'Maps');
      await person.type('.modal #description', 'Walks nearby');
      await saveForm(person);
    },
    changes: { 'http://localhost/maps': 'http://localhost/birds?a=1&b=2', Maps: 'Birds', 'Walks nearby': 'By song' },
    read: ({ query }) => query('select url, metadata, desc from bookmarks where id = 6'),
    wanted: [['http://localhost/birds?a=1&b=2', 'Birds', 'By song']],
  },
  'retitle a bookmark': {
    start: '/bookmark/',
    async show(person) {
      await inRow(person, 'Tides', '[title^=Edit]');
      await person.retype('.modal #title', 'High water');
      await saveForm(person);
    },
    changes: { Tides: 'Trains', 'High water': 'Timetable' },
    read: ({ query }) => query('select metadata from bookmarks where id < 4 order by id').flat(),
    wanted: ['High water', 'Timetable', 'Trains at night'],
  },
  'rename a tag': {
    start: '/tag/',
    async show(person) {
      await inRow(person, 'sea', '[title^=Edit]');
      await person.retype('#name', 'coast');
      await saveForm(person);
    },
    changes: { sea: 'food', coast: 'cooking' },
    read: ({ query }) => query('select tags from bookmarks where id < 5 order by id').flat(),
    wanted: [',coast,', ',travel,', ',sleep,', ',cooking,'],
  },
  'delete a bookmark': {
    start: '/bookmark/',
    async show(person) {
      await person.hover('td', 'Recipes');
      await person.answering(() => person.click('tr:hover [title^=Delete]'));
      await person.sees('.alert-success');
    },
    changes: { Recipes: 'Trains at night' },
    read: ({ query }) => query(`select url from bookmarks where url glob '*/[0-3]' order by url`).flat(),
    wanted: ['http://localhost/0', 'http://localhost/1'],
  },
};
