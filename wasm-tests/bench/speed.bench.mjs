// tabroost beside three peers, step by step and then on whole jobs. The servers take turns within each round.
//   ROUNDS=5 STEPS=click-small,navigate SERVERS=tabroost,playwright scripts/bench speed
import { Site } from '../e2e/rig/index.mjs';
import { median, report } from './measure.mjs';
import { Agent } from './speed/agent.mjs';
import { JOB_STEPS } from './speed/job-steps.mjs';
import { installPeers, SERVERS } from './speed/servers.mjs';
import { STEPS as SMALL_STEPS } from './speed/steps.mjs';

const STEPS = { ...SMALL_STEPS, ...JOB_STEPS };
const chosen = (variable, all) => process.env[variable]?.split(',') ?? Object.keys(all);
const [names, steps, rounds] = [chosen('SERVERS', SERVERS), chosen('STEPS', STEPS), Number(process.env.ROUNDS ?? 5)];
const peers = names.filter((name) => name !== 'tabroost');
installPeers();

const [site, agents] = [await Site.start(), new Map()];

/** A server that fails a step is started afresh, and has no figure for it. */
async function sample(name, step) {
  if (!agents.has(name)) agents.set(name, await Agent.start(SERVERS[name]));
  try {
    return await STEPS[step].run(agents.get(name), site);
  } catch (error) {
    console.log(
      `${name} failed ${step}: ${String(error.message ?? error).slice(0, process.env.SHOW ? Infinity : 200)}`,
    );
    if (name === 'tabroost') process.exitCode = 1;
    await agents.get(name).close();
    agents.delete(name);
    return undefined;
  }
}

async function measure(step) {
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const order = names.map((_, at) => names[(at + round) % names.length]);
    for (const name of order.filter((name) => samples[name].every(Boolean)))
      samples[name].push(await sample(name, step));
  }
  for (const unit of Object.keys(samples.tabroost?.[0] ?? {})) {
    const figureOf = (name) =>
      samples[name].every(Boolean) ? median(samples[name].map((all) => all[unit])) : Infinity;
    console.log(`${step}, ${unit}: ${names.map((name) => `${name} ${figureOf(name).toFixed(1)}`).join(', ')}`);
    const best = Math.min(...peers.map(figureOf));
    if (peers.length) report('  of the best peer', figureOf('tabroost') / best, 'x', STEPS[step].targets[unit]);
  }
}

try {
  for (const step of steps) {
    await STEPS[step].open?.();
    await measure(step).finally(() => STEPS[step].close?.(agents.get('tabroost')));
  }
} finally {
  site.close();
  for (const agent of agents.values()) await agent.close();
}
