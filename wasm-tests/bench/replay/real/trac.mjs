// Trac: an issue tracker whose server draws each page.
import path from 'node:path';
import { fromPyPI, run, serve, sql } from '../../apps/install.mjs';

const TICKETS = ['Lamp flickers', 'Door sticks', 'Door sticks again', 'Tap drips'];

export async function start(folder) {
  const bin = fromPyPI('trac', 'Trac==1.6', 'setuptools<80');
  const admin = (...args) => run(path.join(bin, 'trac-admin'), [folder, ...args]);
  const query = (text) => sql(path.join(folder, 'db/trac.db'), text);
  admin('initenv', 'Caretaking', 'sqlite:db/trac.db');
  query(`insert into permission values ('anonymous', 'TRAC_ADMIN')`);
  query(`insert into component values ('Garden', 'ida', ''), ('Roof', 'jon', ''), ('Roof light', 'jon', '')`);
  const row = (summary) =>
    `('defect', 1e15, 1e15, 'component1', 'major', 'ida', 'new', '${summary}', 'Seen on Monday.')`;
  query(`insert into ticket (type, time, changetime, component, priority, reporter, status, summary, description)
    values ${TICKETS.map(row).join()}`);
  return {
    query,
    ...(await serve((port) => [path.join(bin, 'tracd'), ['-s', '-b', '127.0.0.1', '-p', port, folder]])),
  };
}

export const tasks = {
  'file a ticket': {
    start: '/newticket',
    async show(person) {
      await person.type('#field-summary', 'Gate squeaks');
      await person.type('#field-description', 'It wakes the dog.');
      await person.choose('#field-priority', 'mi');
      await person.choose('#field-component', 'Ro');
      await person.click('[name=submit]');
      await person.sees('#trac-ticket-title', 'Gate squeaks');
    },
    changes: {
      'Gate squeaks': 'Tile is loose',
      'It wakes the dog.': 'North side.\nAbove the café.',
      minor: 'critical',
      Roof: 'Roof light',
    },
    read: ({ query }) => query(`select description, priority, component from ticket where summary = 'Tile is loose'`),
    wanted: [['North side.\r\nAbove the café.', 'critical', 'Roof light']],
  },
  'find a ticket and close it': {
    start: '/wiki',
    async show(person) {
      await person.type('#proj-search', 'Lamp flickers\n');
      await person.click('#results dt a', 'Lamp flickers');
      await person.type('#comment', 'New bulb fitted.');
      await person.click('.foldable a', 'Modify Ticket');
      await person.click('#action_resolve');
      await person.choose('#action_resolve_resolve_resolution', 'wor');
      await person.click('[name=submit]');
      await person.sees('.trac-status', 'closed');
    },
    changes: { 'Lamp flickers': 'Door sticks', 'New bulb fitted.': 'Planed the edge.', worksforme: 'wontfix' },
    read: ({ query }) =>
      query(`select summary, resolution, newvalue from ticket join ticket_change on ticket = id
        where status = 'closed' and field = 'comment' order by id`),
    wanted: [
      ['Lamp flickers', 'worksforme', 'New bulb fitted.'],
      ['Door sticks', 'wontfix', 'Planed the edge.'],
    ],
  },
  'rename a milestone': {
    start: '/admin/ticket/milestones',
    async show(person) {
      await person.click('#millist a', 'milestone2');
      await person.retype('#content [name=name]', 'Spring clean');
      await person.click('[name=save]');
      await person.sees('#millist', 'Spring clean');
    },
    changes: { milestone2: 'milestone4', 'Spring clean': 'Winter check' },
    read: ({ query }) => query('select name from milestone order by name').flat(),
    wanted: ['Spring clean', 'Winter check', 'milestone1', 'milestone3'],
  },
  'remove a component': {
    start: '/admin/ticket/components',
    async show(person) {
      await person.click('[name=sel][value=component2]');
      await person.click('[name=remove]');
      await person.sees('#notice');
    },
    changes: { component2: 'Roof' },
    read: ({ query }) => query('select name from component order by name').flat(),
    wanted: ['Garden', 'Roof light', 'component1'],
  },
};
