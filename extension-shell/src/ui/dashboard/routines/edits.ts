// Changes to a routine's document. Each gives a new one, which the core checks when it is saved.

import { labelOf, type Param, type Routine, type Step, type Target } from '../../kit/routine';

/** Indexes and the names of branches, such as `[2, 'steps', 0]`. */
export type Path = (number | 'steps' | 'else')[];

export const hasSteps = ({ action }: Step): boolean => ['for_each', 'for_each_page', 'if'].includes(action);

export const branchesOf = (step: Step): ('steps' | 'else')[] =>
  step.action === 'if' ? ['steps', 'else'] : hasSteps(step) ? ['steps'] : [];

export const allSteps = (steps: Step[] = []): Step[] =>
  steps.flatMap((step) => [step, ...allSteps(step.steps), ...allSteps(step.else)]);

export const placeholder = (name: string): string => `{{${name}}}`;
export const literal = (text: string): string => text.replaceAll('{{', '{{{{');
export const paramLabel = ({ name, label }: Param): string => label || labelOf(name);

/** Replaces each `{{name}}` for which `replacement` gives a text, in every text of a value. */
export function substitute<Value>(value: Value, replacement: (name: string) => string | undefined): Value {
  const inText = (text: string) =>
    text.replace(/\{\{\{\{|\{\{([^{}]+)\}\}/g, (whole, name?: string) =>
      name ? (replacement(name.trim()) ?? whole) : whole,
    );
  return JSON.parse(JSON.stringify(value), (_, part) => (typeof part === 'string' ? inText(part) : part));
}

export function namesIn(value: unknown): string[] {
  const names: string[] = [];
  substitute(value ?? null, (name) => void names.push(name));
  return names;
}

export const isUsed = ({ steps }: Routine, name: string): boolean =>
  namesIn(steps).includes(name) || allSteps(steps).some(({ list }) => list === name);

/** For showing only: with the parameters' labels in place of their names. */
export const labelled = (step: Step, params: Param[]): Step =>
  substitute(step, (name) => {
    const label = params.find((param) => param.name === name)?.label;
    return label && placeholder(label.replace(/[{}]/g, ''));
  });

/** The list that holds the step at `path`, and its index there. */
function locate(routine: Routine, path: Path): [Step[], number] {
  let list = routine.steps;
  for (let at = 1; at < path.length; at += 2) {
    const [step, branch] = [list[path[at - 1] as number], path[at] as 'steps' | 'else'];
    step[branch] ??= [];
    list = step[branch];
  }
  return [list, path.at(-1) as number];
}

export function stepAt(routine: Routine, path: Path): Step {
  const [list, index] = locate(structuredClone(routine), path);
  return list[index];
}

function spliced(routine: Routine, path: Path, count: number, ...steps: Step[]): Routine {
  const copy = structuredClone(routine);
  const [list, index] = locate(copy, path);
  list.splice(index, count, ...steps);
  return copy;
}

export const inserted = (routine: Routine, path: Path, step: Step): Routine => spliced(routine, path, 0, step);

const valueIn = ({ value, values }: Step) => value ?? values?.[0];

/**
 * Later steps check that their requests carry a value. That check follows an edit of the value, and goes with its step.
 * One that knows the value only by the page's id for it cannot follow.
 */
function withChecksFor(routine: Routine, old: string | undefined, value: string | undefined): Routine {
  const steps = allSteps(routine.steps);
  if (old === undefined || steps.some((step) => valueIn(step) === old)) return routine;
  for (const { expect } of steps) {
    if (!expect?.sends) continue;
    expect.sends = expect.sends.flatMap((sends) =>
      sends.value !== old ? [sends] : value && !sends.was ? [{ ...sends, value }] : [],
    );
  }
  return routine;
}

export const replaced = (routine: Routine, path: Path, step: Step): Routine =>
  withChecksFor(spliced(routine, path, 1, step), valueIn(stepAt(routine, path)), valueIn(step));

/** What a loop or a condition held stays, in its place. */
export function removed(routine: Routine, path: Path): Routine {
  const step = stepAt(routine, path);
  return withChecksFor(
    spliced(routine, path, 1, ...(step.steps ?? []), ...(step.else ?? [])),
    valueIn(step),
    undefined,
  );
}

/** Every place where a step can stand, from the top of the page down. */
function placesIn(steps: Step[] = [], base: Path = []): Path[] {
  const around = (step: Step, index: number) => [
    [...base, index],
    ...branchesOf(step).flatMap((branch) => placesIn(step[branch], [...base, index, branch])),
  ];
  return [...steps.flatMap(around), [...base, steps.length]];
}

/** One place up or down, which may lead into a loop or a branch, or out of it. Also gives the new place. */
export function moved(routine: Routine, path: Path, by: -1 | 1): [Routine, Path] {
  const without = spliced(routine, path, 1);
  const places = placesIn(without.steps);
  const to = places[places.findIndex((place) => `${place}` === `${path}`) + by] ?? path;
  return [inserted(without, to, stepAt(routine, path)), to];
}

/** A name of letters, digits and `_` that the routine does not have yet. */
export function freeName(routine: Routine, label: string): string {
  const taken = [
    'today',
    'item',
    ...routine.params.map(({ name }) => name),
    ...allSteps(routine.steps).map(({ output }) => output),
  ];
  const stem =
    label
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('_') ?? 'value';
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}_${count}`;
  return name;
}

/** With `param` in place of the one of its name. A page's id for the old usual value says nothing of a new one. */
export function withParam(routine: Routine, param: Param): Routine {
  const copy = structuredClone(routine);
  const at = copy.params.findIndex(({ name }) => name === param.name);
  if (at >= 0 && copy.params[at].default !== param.default) {
    for (const { expect } of allSteps(copy.steps)) {
      if (expect?.sends)
        expect.sends = expect.sends.filter(({ was, value }) => !was || !namesIn(value).includes(param.name));
    }
  }
  copy.params[at < 0 ? copy.params.length : at] = param;
  return copy;
}

/** Its usual value then stands wherever it stood. */
export const withoutParam = (routine: Routine, param: Param): Routine => ({
  ...routine,
  params: routine.params.filter(({ name }) => name !== param.name),
  steps: substitute(routine.steps, (name) => (name === param.name ? literal(param.default ?? '') : undefined)),
});

/**
 * The element that the person pointed at, for a step that had `old`. What depended on a value still does: else the step
 * would act on the row of this one run for ever. `values` are those of the run that the page shows.
 */
export function retargeted(old: Target | undefined, picked: Target, values: Record<string, string>): Target {
  const target: Target = { ...picked };
  for (const part of ['name', 'section', 'heading', 'column', 'after'] as const) {
    const names = namesIn(old?.[part]);
    if (!names.length) continue;
    const put = (text: string, name: string) =>
      values[name] ? text.replace(values[name], () => placeholder(name)) : text;
    const text = names.reduce(put, picked[part] ?? '');
    target[part] = names.every((name) => namesIn(text).includes(name)) ? text : old?.[part];
  }
  if (namesIn(old?.row).length) Object.assign(target, { row: old?.row, rowColumn: old?.rowColumn });
  return namesIn(target).length ? { ...target, locators: undefined, twins: undefined } : target;
}
