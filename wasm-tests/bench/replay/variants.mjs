// Replays twelve small apps' tasks on altered versions of those apps.
import { report } from '../measure.mjs';
import { APPS } from './apps.mjs';
import { HARMFUL, HARMLESS } from './mutations.mjs';
import { demonstrate } from './trial.mjs';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 2) }, (_, at) => at + 1);
const TIMED_RUNS = 3;
const AT_ONCE = 3;

const [harmless, harmful, stepTimes] = [[], [], []];
let [networkMs, inPageMs] = [0, 0];

async function tryVariants({ app, replay }) {
  const missed = [];
  for (const kind of [...HARMLESS, ...HARMFUL.filter((kind) => kind !== 'gone' || app.hasRows)]) {
    // Only the harmless kinds depend on the seed.
    for (const seed of HARMLESS.includes(kind) ? SEEDS : [1]) {
      const trial = await replay(kind, seed);
      (HARMLESS.includes(kind) ? harmless : harmful).push(trial);
      if (!trial.isRight || trial.isWrongAction)
        missed.push(`\n    ${kind} ${seed}: ${trial.result.failure?.reason ?? 'passed'}`);
    }
  }
  console.log(`  ${app.name}${missed.join('')}`);
}

export async function measureVariants(rig) {
  const tasks = [];
  for (const app of APPS.filter(({ name }) => name.includes(process.env.APP ?? '')))
    tasks.push({ app, replay: await demonstrate(rig, app) });
  if (!tasks.length) return;
  for (const { replay } of tasks) {
    for (let run = 0; run < TIMED_RUNS; run++) {
      const { result, waitedMs, pageMs } = await replay();
      stepTimes.push(...result.steps.slice(1).map(({ durationMs }) => durationMs));
      networkMs += waitedMs;
      inPageMs += pageMs;
    }
  }
  // A harmful variant mostly waits for what never comes, so several apps are tried at once.
  const work = async () => {
    while (tasks.length) await tryVariants(tasks.shift());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const count = (trials, test) => trials.filter(test).length;
  report(
    `harmless variants that fail, of ${harmless.length}`,
    (100 * count(harmless, ({ isRight }) => !isRight)) / harmless.length,
    '%',
    5,
  );
  report(
    `harmful variants that pass, of ${harmful.length}`,
    count(harmful, ({ isRight }) => !isRight),
    '',
    0,
  );
  report(
    'wrong actions',
    count([...harmless, ...harmful], ({ isWrongAction }) => isWrongAction),
    '',
    0,
  );
  const totalMs = stepTimes.reduce((sum, ms) => sum + ms);
  report("mean step, with the page's own work", totalMs / stepTimes.length, 'ms');
  report('mean step, less the wait for its requests', (totalMs - networkMs) / stepTimes.length, 'ms');
  report('and less its script, style and layout', (totalMs - networkMs - inPageMs) / stepTimes.length, 'ms', 50);
  report('median step', stepTimes.sort((a, b) => a - b)[stepTimes.length >> 1], 'ms');
}
