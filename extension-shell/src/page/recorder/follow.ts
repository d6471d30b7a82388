// Follows the work that a person's step starts, as the core does for an agent's.

import type { Limits } from '../../generated/page-types';
import { firstOf } from '../collector/waiting';
import { ask, begin, end, touch, waitForWork } from '../collector/work';
import { markRest } from './hover';
import { binding, send } from './outbox';

const WAIT = {
  sliceMs: 500,
  glimpseMs: 100,
  animationMs: 1000,
  mayRest: false,
  skipsRemote: false,
  adopt: { arrivals: [], messagesNear: [] },
};
/** A person lets go of a key well after pressing it, and pages react to that too. */
const LINGER_MS = 400;
const LONGEST_MS = 30_000;
/** An action that the core could not end must not pass for ever as running. */
const AGENT_MS = 10_000;

let limits: Limits;
let agentUntil = 0;
let followed: string | undefined;
let round = 0;

export function setLimits(given: Limits): void {
  limits = given;
}

export const agentActs = () => performance.now() < agentUntil;
export const isFollowing = () => !!followed;

/** An action that has not ended is still the agent's, however long its earlier fields took. */
export function agentGoesOn(): void {
  if (agentUntil) agentUntil = performance.now() + AGENT_MS;
}

/** The core follows an agent's action itself. */
export function setAgentActs(acts: boolean): void {
  if (acts) conclude();
  else if (binding()) markRest();
  agentUntil = acts ? performance.now() + AGENT_MS : 0;
}

/** Reports what the latest step has done so far, and lets go of it. */
export function conclude(): void {
  round += 1;
  if (followed) send('work', { key: followed, report: ask(WAIT.adopt), quiet: false });
  followed = undefined;
}

/** Call before the page sees an input that may be the start of a step. */
export function prepare(): void {
  if (agentActs()) return;
  conclude();
  begin(limits);
  touch();
}

export async function follow(key: string): Promise<void> {
  if (agentActs()) return;
  followed = key;
  touch();
  const [mine, until] = [++round, performance.now() + LONGEST_MS];
  for (const isLast of [false, true]) {
    let report = await waitForWork(WAIT);
    while (mine === round && report.pending?.length && performance.now() < until) {
      await firstOf(WAIT.glimpseMs / 4);
      report = await waitForWork(WAIT);
    }
    if (mine !== round) return;
    send('work', { key, report, quiet: true });
    if (isLast) break;
    markRest();
    await firstOf(LINGER_MS);
    if (mine !== round) return;
  }
  followed = undefined;
  end();
}
