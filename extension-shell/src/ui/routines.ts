// The dashboard's demonstrations and routines.

import { call } from './core';
import { button, byId, card, folded, h, onSubmit, quiet, show, tag, time } from './elements';

interface Step {
  action: string;
  target?: { role?: string; name?: string };
  url?: string;
  text?: string;
  value?: string;
  key?: string;
  routine?: string;
  list?: string;
  file?: string;
  steps?: Step[];
  else?: Step[];
}

interface Run {
  runId: string;
  targetUrl: string;
  status: string;
  startedAt: string;
  updatedAt: string;
  lastError: string | null;
  stopReason: string | null;
  warnings: string[];
}

interface Routine {
  name: string;
  description: string;
  params: { name: string; secret: boolean; default?: string }[];
  lastRun: { at: string; status: string; reason: string | null } | null;
}

function stepItem(step: Step): HTMLElement {
  const { action, target, url, text, value, key, routine, list, file } = step;
  const detail = url ?? text ?? value ?? key ?? routine ?? list ?? file;
  const words = [action.replaceAll('_', ' '), target?.role, target?.name && `“${target.name}”`, detail];
  const inner = (steps?: Step[]) => steps && h('ol', {}, ...steps.map(stepItem));
  return h('li', {}, words.filter(Boolean).join(' '), inner(step.steps), step.else && 'else', inner(step.else));
}

function stepList(id: string, steps: Step[]): HTMLElement {
  return folded(`${id}:steps`, `Steps (${steps.length})`, h('ol', {}, ...steps.map(stepItem)));
}

function renderRun(run: Run & { steps: Step[] }): HTMLElement {
  const { runId, targetUrl, status, startedAt, lastError, steps } = run;
  const partial = /^max_/.test(run.stopReason ?? '');
  const id = `run:${runId}`;
  const stop = async () => {
    await call('robot_training_stop', { runId });
    return 'The recording has stopped. Name it to make a routine of it.';
  };
  const save = onSubmit(
    h(
      'form',
      { id: `${id}:save`, className: 'fields' },
      h('label', {}, 'Routine name', h('input', { id: `${id}:name`, name: 'routine', required: true })),
      h('button', {}, partial ? 'Save what was recorded' : 'Save as routine'),
    ),
    async ({ routine: name }) => {
      const { warnings } = await call<{ warnings: string[] }>('save_routine', { name, runId, partial });
      return [`Saved ${name}.`, ...warnings].join(' ');
    },
  );
  const isRecording = status === 'recording';
  return card(
    targetUrl,
    [tag(status), isRecording && button(`${id}:stop`, 'Stop recording', stop)],
    quiet(time(startedAt), ` · ${runId}`),
    lastError && h('p', { className: 'error' }, lastError),
    partial && h('p', { className: 'error' }, run.warnings[0]),
    !isRecording && save,
    stepList(id, steps),
  );
}

function renderRoutine({ name, description, params, lastRun, steps }: Routine & { steps: Step[] }): HTMLElement {
  const id = `routine:${name}`;
  const field = (param: Routine['params'][number], at: number) => {
    const input = h('input', {
      id: `${id}:${at}`,
      name: `${at}`,
      type: param.secret ? 'password' : 'text',
      autocomplete: 'off',
    });
    return h(
      'label',
      {},
      param.name.replaceAll('_', ' '),
      Object.assign(input, { value: param.default ?? '', required: param.default === undefined }),
    );
  };
  const form = onSubmit(
    h('form', { id: `${id}:run`, className: 'fields' }, ...params.map(field), h('button', {}, 'Run')),
    async (values) => {
      type Outcome = { failure?: { step: number; reason: string } };
      const given = Object.fromEntries(params.map((param, at) => [param.name, values[at]]));
      const { failure } = await call<Outcome>('run_routine', { name, params: given });
      if (failure) throw new Error(`${name} stopped at step ${failure.step + 1}: ${failure.reason}`);
      return `${name} passed.`;
    },
  );
  return card(
    name,
    [lastRun && tag(lastRun.status, `${lastRun.status} ${time(lastRun.at)}`)],
    description && quiet(description),
    lastRun?.reason && h('p', { className: 'error' }, lastRun.reason),
    form,
    stepList(id, steps),
  );
}

const stepsOfRuns = new Map<string, { updatedAt: string; steps: Step[] }>();

async function withSteps(run: Run): Promise<Run & { steps: Step[] }> {
  let known = stepsOfRuns.get(run.runId);
  if (known?.updatedAt !== run.updatedAt) {
    const { runs } = await call<{ runs: { steps: Step[] }[] }>('robot_training_status', {
      runId: run.runId,
      includeSteps: true,
    });
    known = { updatedAt: run.updatedAt, steps: runs[0]?.steps ?? [] };
    stepsOfRuns.set(run.runId, known);
  }
  return { ...run, steps: known.steps };
}

export async function showRuns(): Promise<void> {
  const { runs } = await call<{ runs: Run[] }>('robot_training_status');
  show('runs', await Promise.all(runs.map(withSteps)), renderRun, 'Show a task once, and it can be replayed.');
}

export async function showRoutines(): Promise<void> {
  const { routines } = await call<{ routines: Routine[] }>('list_routines');
  const whole = async (routine: Routine) => ({
    ...routine,
    steps: (await call<{ steps: Step[] }>('get_routine', { name: routine.name })).steps,
  });
  show('routines', await Promise.all(routines.map(whole)), renderRoutine, 'Save a demonstration to get a routine.');
}

export function setUpRunForm(): void {
  onSubmit(byId('start-run'), async ({ url }) => {
    await call('robot_training_start', { url });
    return 'Recording. Do the task in the new tab, then stop it there or here.';
  });
}
