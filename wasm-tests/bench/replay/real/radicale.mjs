// Radicale: calendars as cards, behind a login that lasts as long as the tab, and saved by WebDAV.
import fs from 'node:fs';
import path from 'node:path';
import { fromPyPI, serve } from '../../apps/install.mjs';

const PASSWORD = 'low-Meadow-21';

export async function start(folder) {
  const home = path.join(folder, 'collection-root/ines');
  const file = (name) => path.join(home, name, '.Radicale.props');
  for (const [at, title] of ['Choir', 'Work', 'Work trips', 'Bins'].entries()) {
    fs.mkdirSync(path.join(home, `list${at}`), { recursive: true });
    const kind = { tag: 'VCALENDAR', 'C:supported-calendar-component-set': 'VEVENT' };
    fs.writeFileSync(file(`list${at}`), JSON.stringify({ ...kind, 'D:displayname': title }));
  }
  const radicale = path.join(fromPyPI('radicale', 'radicale==3.3.3'), 'radicale');
  const settings = ['--config', '', '--auth-type', 'none', '--storage-filesystem-folder', folder];
  const app = await serve((port) => [radicale, [...settings, '--hosts', `127.0.0.1:${port}`]]);
  const collections = () =>
    fs
      .readdirSync(home)
      .sort()
      .flatMap((name) => (fs.existsSync(file(name)) ? [JSON.parse(fs.readFileSync(file(name), 'utf8'))] : []));
  return { collections, ...app };
}

const titleOf = (collection) => collection['D:displayname'];

/** Each task starts with the login. */
const task = ({ show, ...more }) => ({
  start: '/.web/',
  secret: PASSWORD,
  async show(person) {
    await person.type('input[data-name=user]', 'ines');
    await person.type('[data-name=password]', `${PASSWORD}\n`);
    await person.sees('article');
    await show(person);
    await person.sees('article');
  },
  ...more,
});

async function onCard(person, title, control) {
  await person.hover('article h3', title);
  await person.click(`article:hover [data-name=${control}]`);
}

export const tasks = {
  'rename a calendar': task({
    async show(person) {
      await onCard(person, 'Choir', 'edit');
      await person.retype('input[data-name=displayname]', 'Singing');
      await person.click('[data-name=submit]');
    },
    changes: { Choir: 'Work', Singing: 'Office & home' },
    read: ({ collections }) => collections().map(titleOf),
    wanted: ['Singing', 'Office & home', 'Work trips', 'Bins'],
  }),
  'describe a calendar': task({
    async show(person) {
      await onCard(person, 'Bins', 'edit');
      await person.type('input[data-name=description]', 'Every other week\n');
    },
    changes: { Bins: 'Work trips', 'Every other week': 'Booked by Lena' },
    read: ({ collections }) => collections().map((collection) => collection['C:calendar-description'] ?? ''),
    wanted: ['', '', 'Booked by Lena', 'Every other week'],
  }),
  'delete a calendar': task({
    async show(person) {
      await onCard(person, 'Bins', 'delete');
      await person.type('[data-name=confirmationtxt]', 'DELETE');
      await person.click('button[data-name=delete]');
    },
    changes: { Bins: 'Work trips' },
    read: ({ collections }) => collections().length,
    wanted: 2,
  }),
  'create a list of tasks': task({
    async show(person) {
      await person.click('[data-name=new]');
      await person.choose('select', 'Tas');
      await person.type('input[data-name=displayname]', 'Garden');
      await person.click('[data-name=submit]');
    },
    changes: { Tasks: 'Journal', Garden: 'Dreams' },
    read: ({ collections }) =>
      collections().find((collection) => titleOf(collection) === 'Dreams')?.['C:supported-calendar-component-set'],
    wanted: 'VJOURNAL',
  }),
};
