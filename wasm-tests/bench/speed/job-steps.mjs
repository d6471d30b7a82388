// Each job as a step of the speed benchmark.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { until } from '../../e2e/rig/index.mjs';
import { Hand } from './hand.mjs';
import { JOBS } from './jobs.mjs';
import { countTokens } from './servers.mjs';

const TARGETS = { ms: 0.4, tokens: 0.25, calls: 1 };
const SAVING_MS = 5000;
let tries = 0;

function asStep(name, job) {
  const known = new WeakSet();
  let [app, folder] = [];

  async function measure(agent, work) {
    const title = `Gate squeaks ${++tries + 1000}`;
    await job.prepare?.(app);
    const { ms, calls } = await agent.cost(() => work(title));
    const tokens = countTokens(agent.texts.join('\n'));
    if (process.env.SHOW) console.log(agent.texts.join('\n'));
    await until(`${name} to hold the job's result`, () => job.isDone(app, title), SAVING_MS);
    return { figures: { ms, calls, tokens }, title };
  }

  const byHand = (agent) => measure(agent, (title) => job.run(new Hand(agent), app, title));

  /** The job is done once more and saved, and then run with another value. */
  async function asRoutine(agent) {
    const { title } = await byHand(agent);
    const saved = JSON.parse((await agent.say('save', name)).split('\n')[1]);
    if (process.env.SHOW) console.log(saved);
    // JupyterLab gives a second tab another workspace.
    await agent.say('open', app.url('/elsewhere.txt'));
    const varied = saved.params.find((param) => param.default === title).name;
    const replay = async (other) => {
      const reply = await agent.say('replay', name, { [varied]: other });
      if (!reply.includes('{"status":"passed"')) throw new Error(/"reason":".*?[^\\]"/.exec(reply)?.[0]);
    };
    return (await measure(agent, replay)).figures;
  }

  return {
    targets: TARGETS,
    async open() {
      folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tabroost-job-'));
      app = await job.start(folder);
    },
    async run(agent) {
      // The first try fills the browser's cache and the app's.
      if (!known.has(agent)) {
        await job.logIn?.(new Hand(agent), app);
        await byHand(agent);
        known.add(agent);
      }
      return (await byHand(agent)).figures;
    },
    async close(ours) {
      try {
        // A save ends the jobs before it.
        await ours?.client.call('save_routine', { name, lastActions: 1, partial: true });
        const again = ours && (await asRoutine(ours).catch((error) => ({ failed: error.message })));
        if (again) console.log(`  again, as a routine: ${JSON.stringify(again)}`);
      } finally {
        await app.stop();
        fs.rmSync(folder, { recursive: true });
      }
    },
  };
}

export const JOB_STEPS = Object.fromEntries(
  Object.entries(JOBS).map(([name, job]) => [`job-${name}`, asStep(name, job)]),
);
