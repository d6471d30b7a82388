// Wagtail: a content management system with live searches, menus on its rows and choosers in dialogs.
import fs from 'node:fs';
import path from 'node:path';
import { fromPyPI, run, serve, sql } from '../../apps/install.mjs';

export const PASSWORD = 'dry-Orchard-36';
const SEED = `from django.contrib.auth.models import User
from home.models import HomePage
User.objects.create_superuser('chief', 'chief@example.org', '${PASSWORD}')
for title in 'Hours', 'Prices', 'Prices abroad', 'Contact':
    HomePage.objects.first().add_child(instance=HomePage(title=title)).save_revision().publish()`;

export async function start(folder) {
  const bin = fromPyPI('wagtail', 'wagtail==6.3.5');
  const [python, manage] = [path.join(bin, 'python'), path.join(folder, 'manage.py')];
  run(path.join(bin, 'wagtail'), ['start', 'office', folder]);
  // Neither of these may ask another host.
  fs.appendFileSync(
    path.join(folder, 'office/settings/dev.py'),
    '\nWAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n',
  );
  run(python, [manage, 'migrate']);
  run(python, [manage, 'shell', '-c', SEED]);
  const app = await serve((port) => [python, [manage, 'runserver', '--noreload', `127.0.0.1:${port}`]]);
  return { query: (text) => sql(path.join(folder, 'db.sqlite3'), text), ...app };
}

export const logIn = {
  start: '/admin/login/',
  async show(person) {
    await person.type('#id_username', 'chief');
    await person.type('#id_password', `${PASSWORD}\n`);
    await person.sees('#wagtail-sidebar');
  },
};

export const tasks = {
  'redirect an address to a page': {
    start: '/admin/redirects/add/',
    async show(person) {
      await person.type('#id_old_path', '/opening');
      await person.click('#id_redirect_page-chooser button', 'Choose a page');
      // The dialog takes the focus once it has faded in.
      await person.sees('.modal:focus-within #id_q');
      await person.type('.modal #id_q', 'Hours');
      await person.click('.modal a.choose-page', 'Hours');
      await person.sees('#id_redirect_page-chooser .chooser__title', 'Hours');
      await person.click('main form [type=submit]');
      await person.sees('.messages .success');
    },
    changes: { '/opening': '/cost', Hours: 'Prices' },
    read: ({ query }) =>
      query(
        'select old_path, title from wagtailredirects_redirect r join wagtailcore_page p on p.id = redirect_page_id order by r.id',
      ),
    wanted: [
      ['/opening', 'Hours'],
      ['/cost', 'Prices'],
    ],
  },
  'retitle a page and publish it': {
    start: '/admin/pages/3/',
    async show(person) {
      await person.click('td.title a', 'Contact');
      await person.retype('#id_title', 'Write to us');
      await person.click('footer .w-dropdown__toggle');
      await person.click('[name=action-publish]');
      await person.sees('.messages .success');
    },
    changes: { Contact: 'Prices abroad', 'Write to us': 'Export prices' },
    read: ({ query }) => query('select title from wagtailcore_page where depth = 3 order by id').flat(),
    wanted: ['Hours', 'Prices', 'Export prices', 'Write to us'],
  },
  'unpublish a page from its row': {
    start: '/admin/pages/3/',
    async show(person) {
      await person.hover('td.title a', 'Hours');
      await person.click('tr:hover .w-dropdown__toggle');
      await person.click('.w-dropdown__content a', 'Unpublish');
      await person.click('form [type=submit]', 'unpublish');
      await person.sees('.messages .success');
    },
    changes: { Hours: 'Prices' },
    read: ({ query }) => query('select title from wagtailcore_page where not live order by id').flat(),
    wanted: ['Hours', 'Prices'],
  },
  'add a user with a role': {
    start: '/admin/users/new/',
    async show(person) {
      const fields = { username: 'mira', email: 'mira@example.org', first_name: 'Mira', last_name: 'Holt' };
      for (const [field, text] of Object.entries({
        ...fields,
        password1: 'tall-Meadow-77',
        password2: 'tall-Meadow-77',
      }))
        await person.type(`#id_${field}`, text);
      await person.click('[role=tab]', 'Roles');
      await person.click('#id_groups label', 'Editors');
      await person.click('footer [type=submit], .footer [type=submit]');
      await person.sees('.messages .success');
    },
    changes: { mira: 'omar', 'mira@example.org': 'omar@example.org', Mira: 'Ömer', Holt: 'Sayed' },
    secret: 'cold-Ferry-19',
    read: ({ query }) =>
      query(`select first_name, email, name from auth_user u join auth_user_groups on user_id = u.id
        join auth_group g on g.id = group_id where username = 'omar'`),
    wanted: [['Ömer', 'omar@example.org', 'Editors']],
  },
};
