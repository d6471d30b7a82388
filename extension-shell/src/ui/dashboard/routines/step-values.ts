// Between a step and the values of the form that edits it. What the form does not show stays as it is.

import { t } from '../../kit/i18n';
import { labelOf, type Routine, type Step, type Target } from '../../kit/routine';
import { freeName, namesIn, placeholder } from './edits';
import { type Sources, shown, stored } from './text-field';

/** The steps that a person can add. */
export const kinds = (): [string, string][] => [
  ['click', t('Click')],
  ['fill', t('Type into a field')],
  ['select', t('Choose from a dropdown')],
  ['check', t('Tick or untick')],
  ['press', t('Press a key')],
  ['navigate', t('Open a page')],
  ['wait', t('Check that something is shown')],
  ['read_text', t('Keep a text')],
  ['collect', t('Collect a list from all its pages')],
  ['for_each', t('Loop: for each item of a list')],
  ['for_each_page', t('Loop: for each page of a list')],
  ['if', t('Condition: if, and otherwise')],
  ['call', t('Run another routine')],
  ['handover', t('Stop and ask me')],
  ['keep_download', t('Keep the download')],
];

export const LISTS = ['collect', 'for_each', 'for_each_page', 'read_table'];
export const KEEPERS = ['read_text', 'read_table', 'collect'];
export const COMPARISONS = ['equals', 'contains', 'below', 'above'] as const;
const ON_ELEMENTS = [
  'click',
  'double_click',
  'hover',
  'fill',
  'edit',
  'copy',
  'select',
  'check',
  'upload',
  'drag',
  'wait',
  'read_text',
];

export const isOnElement = (action: string): boolean => ON_ELEMENTS.includes(action);

/** The field of a step that holds its one text. */
export const textField = (action: string) =>
  (
    ({
      navigate: 'url',
      fill: 'value',
      edit: 'value',
      check: 'value',
      set: 'value',
      select: 'values',
      press: 'key',
      handover: 'reason',
      keep_download: 'file',
    }) as const
  )[action];

function testOf(step: Step): { test: string; subject?: string; operand?: string } {
  const comparison = COMPARISONS.find((name) => step[name] !== undefined);
  if (comparison) return { test: comparison, subject: step.value, operand: step[comparison] };
  const { text, url } = step.condition ?? { text: { contains: '' } };
  const isPlain = JSON.stringify(step.condition ?? {}).match(/":/g)?.length === 2 || !step.condition;
  const operand = (url ?? text)?.contains;
  return isPlain && operand !== undefined ? { test: url ? 'url' : 'text', operand } : { test: 'own' };
}

export function valuesOf(step: Step, sources: Sources) {
  const [field, { test, subject = '', operand = '' }] = [textField(step.action), testOf(step)];
  const text = field === 'values' ? step.values?.[0] : field && step[field];
  return {
    action: step.action,
    target: step.target,
    row: shown(step.target?.row?.[0] ?? '', sources),
    text: shown(text ?? '', sources),
    varies: false,
    output: step.output ? labelOf(step.output) : '',
    list: step.list ?? '',
    routine: step.routine ?? '',
    params: Object.fromEntries(Object.entries(step.params ?? {}).map(([name, value]) => [name, shown(value, sources)])),
    test,
    subject: shown(subject, sources),
    operand: shown(operand, sources),
    optional: !!step.optional,
    shows: shown(step.expect?.shows?.join('\n') ?? '', sources),
    checks: true,
  };
}

export type Values = ReturnType<typeof valuesOf>;

function targetOf({ target, row }: Values, sources: Sources): Target {
  if (!target) throw new Error(t('Point at the place on the page first.'));
  const first = stored(row, sources);
  if (first === (target.row?.[0] ?? '')) return target;
  const isOwnRow = namesIn(first).length > 0;
  // Where that row stood says nothing of another.
  return {
    ...target,
    row: first ? [first] : undefined,
    rowColumn: first && isOwnRow ? (target.rowColumn ?? '') : undefined,
    locators: undefined,
    twins: undefined,
  };
}

function withTest(step: Step, { test, subject, operand }: Values, sources: Sources): Step {
  if (test === 'own') return step;
  const bare: Step = {
    ...step,
    condition: undefined,
    value: undefined,
    equals: undefined,
    contains: undefined,
    below: undefined,
    above: undefined,
  };
  const against = stored(operand, sources);
  return test === 'text' || test === 'url'
    ? { ...bare, condition: { [test]: { contains: against } } }
    : { ...bare, value: stored(subject, sources), [test]: against };
}

/** The step, and the routine with the parameter that the step may have gained. */
export function stepOf(old: Step, values: Values, routine: Routine, sources: Sources): [Step, Routine] {
  const [{ action }, field, params] = [values, textField(values.action), [...routine.params]];
  let [step, text]: [Step, string] = [{ ...old, action }, stored(values.text, sources)];
  if (action === 'for_each') Object.assign(step, { list: values.list || undefined, target: undefined });
  if (isOnElement(action) || (LISTS.includes(action) && !step.list)) step.target = targetOf(values, sources);
  if (values.varies && field && !namesIn(text).length) {
    params.push({ name: freeName(routine, step.target?.name ?? ''), default: values.text });
    text = placeholder(params[params.length - 1].name);
  }
  if (field === 'values') step.values = [text, ...(old.values?.slice(1) ?? [])];
  else if (field) step[field] = text;
  if (KEEPERS.includes(action) && !old.output && values.output) step.output = freeName(routine, values.output);
  if (action === 'if') step = withTest(step, values, sources);
  if (action === 'call') {
    const given = Object.entries(values.params).filter(([, value]) => value);
    Object.assign(step, {
      routine: values.routine,
      params: Object.fromEntries(given.map(([name, value]) => [name, stored(value, sources)])),
    });
  }
  if (isOnElement(action) || action === 'press') {
    // Where a secret may be typed, and which tab opens, are no checks that a person means to drop.
    const kept = values.checks ? old.expect : { host: old.expect?.host, opensTab: old.expect?.opensTab };
    const shows = stored(values.shows, sources)
      .split('\n')
      .filter((line) => line.trim());
    Object.assign(step, { optional: values.optional, expect: { ...kept, shows } });
  }
  // Its picture shows the element that it had.
  if (values.target !== old.target) step.picture = undefined;
  return [step, { ...routine, params }];
}
