// TiddlyWiki: a notebook on one page, which saves to its server a moment after each change.
import fs from 'node:fs';
import path from 'node:path';
import { fromNpm, run, serve } from '../../apps/install.mjs';

const NOTES = {
  Bread: 'Flour and salt.',
  Soup: 'Leeks first.',
  Jam: 'Plums.',
  'Jam tart': 'Pastry.',
  Tea: 'Five minutes.',
};

export async function start(folder) {
  const program = path.join(fromNpm('tiddlywiki', 'tiddlywiki@5.3.8'), 'tiddlywiki');
  run(program, [folder, '--init', 'server']);
  fs.mkdirSync(path.join(folder, 'tiddlers'), { recursive: true });
  for (const [title, text] of Object.entries(NOTES))
    fs.writeFileSync(path.join(folder, 'tiddlers', `${title}.tid`), `title: ${title}\ntags: Kitchen\n\n${text}`);
  const app = await serve((port) => [program, [folder, '--listen', `port=${port}`]]);
  const note = async (title) => {
    const response = await fetch(app.url(`/recipes/default/tiddlers/${encodeURIComponent(title)}`));
    return response.ok ? response.json() : null;
  };
  return { note, ...app };
}

async function edit(person, title) {
  await person.type('.tc-sidebar-search input', title);
  await person.click('.tc-search-drop-down a', title);
  await person.click(`[data-tiddler-title="${title}"] button[class*=Buttons\\%2Fedit]`);
}

async function confirm(person) {
  await person.click('.tc-tiddler-edit-frame button[class*=Buttons\\%2Fsave]');
}

export const tasks = {
  'write a note': {
    start: '/',
    async show(person) {
      await person.click('.tc-page-controls button[class*=new-tiddler]');
      await person.retype('input.tc-titlebar', 'Pancakes');
      await person.type('.tc-edit-add-tag input', 'Sweet\n');
      await person.type('textarea', 'Rest the batter.');
      await confirm(person);
    },
    changes: { Pancakes: 'Pickles', Sweet: 'Sour', 'Rest the batter.': 'Wait a week.\nThen taste.' },
    read: ({ note }) => note('Pickles').then((it) => it && [it.tags, it.text]),
    wanted: ['Sour', 'Wait a week.\nThen taste.'],
  },
  'find a note and add to it': {
    start: '/',
    async show(person) {
      await edit(person, 'Bread');
      await person.click('textarea');
      await person.press('Control+End');
      await person.keys(' Knead well.');
      await confirm(person);
    },
    changes: { Bread: 'Soup', 'Knead well.': 'Stir often.' },
    read: ({ note }) => note('Soup').then(({ text }) => text),
    wanted: 'Leeks first. Stir often.',
  },
  'find a note and give it a field': {
    start: '/',
    async show(person) {
      await edit(person, 'Bread');
      await person.type('.tc-edit-field-add-name-wrapper input', 'serves');
      await person.type('.tc-edit-field-add-value input', 'four');
      await person.click('.tc-edit-field-add-button button');
      await confirm(person);
    },
    changes: { Bread: 'Jam tart', serves: 'keeps', four: 'two days' },
    read: ({ note }) => note('Jam tart').then(({ fields }) => fields),
    wanted: { keeps: 'two days' },
  },
  'find a note and delete it': {
    start: '/',
    async show(person) {
      await edit(person, 'Tea');
      await person.answering(() => person.click('.tc-tiddler-edit-frame button[class*=Buttons\\%2Fdelete]'));
    },
    changes: { Tea: 'Jam' },
    read: ({ note }) => Promise.all(['Tea', 'Jam', 'Jam tart'].map(async (title) => !!(await note(title)))),
    wanted: [false, false, true],
  },
};
