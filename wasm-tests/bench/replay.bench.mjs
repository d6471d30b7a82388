// APP picks apps and widgets by a part of their name, and TASK a real app's tasks. SEEDS sets how many variants of each
// kind are tried. VERBOSE prints each real app's routines.
import { Browser, Rig, Workspace } from '../e2e/rig/index.mjs';
import { replayWidget, WIDGET_TASKS } from '../widgets/tasks.mjs';
import { report } from './measure.mjs';
import { judge, tryApp } from './replay/real/trial.mjs';
import { measureVariants } from './replay/variants.mjs';

const REAL_APPS = ['trac', 'tiddlywiki', 'ihatemoney', 'wagtail', 'sqlite-web', 'fava', 'radicale', 'buku'];

const isPicked = (name) => name.includes(process.env.APP ?? '');

function tell(what, results) {
  if (!results.length) return;
  for (const { name, isRight, why } of results) console.log(`  ${name}${isRight ? '' : `\n    ${why}`}`);
  const count = (test) => results.filter(test).length;
  report(`${what} not done, of ${results.length}`, (100 * count(({ isRight }) => !isRight)) / results.length, '%', 10);
  report(
    'and passed with wrong data',
    count(({ isWrong }) => isWrong),
    '',
    0,
  );
}

const workspace = new Workspace();
const rig = new Rig(workspace, new Browser(workspace, {}));
try {
  await rig.browser.start();
  await measureVariants(rig);

  const [onWidgets, inApps] = [[], []];
  for (const name of Object.keys(WIDGET_TASKS).filter(isPicked)) {
    const judged = ({ run, held }) => judge(run, held, WIDGET_TASKS[name].held);
    onWidgets.push({ name, ...(await replayWidget(rig, name).then(judged, ({ message }) => ({ why: message }))) });
  }
  tell('tasks on widget libraries', onWidgets);

  for (const app of REAL_APPS.filter(isPicked)) {
    const results = await tryApp(rig, await import(`./replay/real/${app}.mjs`));
    inApps.push(...results.map((result) => ({ ...result, name: `${app}: ${result.name}` })));
  }
  tell('tasks in real apps', inApps);
} finally {
  await rig.close();
}
