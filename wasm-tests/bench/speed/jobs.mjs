// Whole jobs in real apps. Each is one script of steps for every server, and is checked in the app's own data.
import fs from 'node:fs';
import path from 'node:path';
import * as gitea from '../apps/gitea.mjs';
import * as jupyterlab from '../apps/jupyterlab.mjs';
import * as nodeRed from '../apps/node-red.mjs';
import * as tiddlywiki from '../replay/real/tiddlywiki.mjs';
import * as trac from '../replay/real/trac.mjs';
import * as wagtail from '../replay/real/wagtail.mjs';

const BODY = 'Seen on Monday, by the north door.';

/** `title` is another for each try. `prepare` and `logIn` are not measured. */
export const JOBS = {
  gitea: {
    start: gitea.start,
    async logIn(hand, app) {
      await hand.open(app.url('/user/login'));
      await hand.fill({ 'Username or Email Address.*': 'crew', 'Password.*': gitea.PASSWORD });
      await hand.click('button', 'Sign In');
      await hand.sees('crew/boat');
    },
    async run(hand, app, title) {
      await hand.open(app.url('/crew/boat/issues'));
      await hand.click('link', 'New Issue');
      await hand.fill({ Title: title, 'Leave a comment': BODY });
      await hand.click('button', 'Create Issue');
      await hand.sees('Close Issue');
      await hand.fill({ 'Leave a comment': 'Mended.' });
      await hand.click('button', 'Comment');
      await hand.sees(/commented.*commented.*Mended/s);
    },
    async isDone({ api }, title) {
      const issue = (await api('/repos/crew/boat/issues')).find((one) => one.title === title);
      return issue?.body === BODY && issue.comments === 1;
    },
  },

  jupyterlab: {
    start: jupyterlab.start,
    prepare({ files }) {
      for (const name of fs.readdirSync(files)) fs.rmSync(path.join(files, name), { recursive: true });
    },
    async run(hand, app, title) {
      await hand.open(app.url('/lab?reset'));
      await hand.click('button', '.*(Text File|new text file).*');
      await hand.fill({ '': title });
      await hand.press('Control+s');
      await hand.click('button', 'Rename.*');
      await hand.sees('Saving completed');
    },
    isDone: ({ files }, title) =>
      fs
        .readdirSync(files)
        .some((name) => name.endsWith('.txt') && fs.readFileSync(path.join(files, name), 'utf8') === title),
  },

  'node-red': {
    start: nodeRed.start,
    prepare: ({ flows }) => flows([{ id: 'main', type: 'tab', label: 'Heating' }]),
    async run(hand, app, title) {
      await hand.open(app.url('/'));
      await hand.doubleClick('link', 'Heating');
      await hand.fill({ '.?.?Name': title });
      await hand.click('button', 'Done');
      await hand.click('link', 'Deploy');
      await hand.sees('Successfully deployed');
    },
    isDone: async ({ flows }, title) => (await flows())[0].label === title,
  },

  wagtail: {
    start: wagtail.start,
    async logIn(hand, app) {
      await hand.open(app.url('/admin/login/'));
      await hand.fill({ 'Username.*': 'chief', 'Password.*': wagtail.PASSWORD });
      await hand.click('button', 'Sign in');
      await hand.sees('Documents');
    },
    async run(hand, app, title) {
      await hand.open(app.url('/admin/pages/3/'));
      await hand.click('link', 'Add child page');
      await hand.fill({ 'Title.*': title });
      await hand.click('button', 'More actions');
      await hand.click('button', 'Publish');
      await hand.sees('created and published');
    },
    isDone: ({ query }, title) => query(`select live from wagtailcore_page where title = '${title}'`).join() === '1',
  },

  trac: {
    start: trac.start,
    async run(hand, app, title) {
      await hand.open(app.url('/wiki'));
      await hand.click('link', 'New Ticket');
      await hand.fill({ 'Summary:': title, 'Description:.*': BODY });
      await hand.choose('Priority:', 'minor');
      await hand.click('button', 'Create ticket');
      await hand.sees('new defect|Add Comment');
    },
    isDone: ({ query }, title) =>
      query(`select priority, description from ticket where summary = '${title}'`).join() === `minor,${BODY}`,
  },

  tiddlywiki: {
    start: tiddlywiki.start,
    async run(hand, app, title) {
      await hand.open(app.url('/'));
      await hand.click('button', 'new tiddler');
      await hand.fill({ '': title, 'Type the text for this tiddler': BODY });
      await hand.click('button', '(ok|Confirm changes).*');
      await hand.sees('button " ?(edit|Edit this tiddler)');
    },
    isDone: async ({ note }, title) => (await note(title))?.text === BODY,
  },
};
