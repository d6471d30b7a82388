// A step in plain words.

import { t } from './i18n';
import { labelOf, type Step, type Target } from './routine';

const LONGEST = 80;

/** With each parameter as ‹Its label›. */
export const withLabels = (text: string): string =>
  text.replace(/\{\{\{\{|\{\{([^{}]+)\}\}/g, (_, name?: string) =>
    name ? `‹${labelOf(name.replace(/^secret:/, ''))}›` : '{{',
  );

function quoted(text = ''): string {
  const shown = withLabels(text).replace(/\s+/g, ' ');
  if (/^‹[^‹›]*›$/.test(shown)) return shown;
  return `“${shown.length > LONGEST ? `${shown.slice(0, LONGEST)}…` : shown}”`;
}

function kindOf(role = ''): string {
  const kinds: Record<string, string> = {
    button: t('the button'),
    link: t('the link'),
    textbox: t('the field'),
    searchbox: t('the search field'),
    checkbox: t('the tick box'),
    combobox: t('the dropdown'),
    table: t('the table'),
    grid: t('the table'),
    list: t('the list'),
    img: t('the picture'),
  };
  return kinds[role] ?? t('the marked place');
}

export function describeTarget({ role, name, icon, row, column, after }: Target = {}): string {
  const named = name?.replace(/\s*:$/, '') || icon;
  const own = named
    ? quoted(named)
    : column
      ? t('the cell under $1', quoted(column))
      : after
        ? t('the text after $1', quoted(after))
        : kindOf(role);
  return row?.length ? t('$1 in the row $2', own, quoted(row[0])) : own;
}

function describeTest(step: Step): string {
  const { condition, value, equals, contains, below, above } = step;
  if (condition?.url?.contains) return t('If the address has $1', quoted(condition.url.contains));
  if (condition?.text?.contains) return t('If the page says $1', quoted(condition.text.contains));
  if (equals !== undefined) return t('If $1 is $2', quoted(value), quoted(equals));
  if (contains !== undefined) return t('If $1 has $2', quoted(value), quoted(contains));
  if (below !== undefined) return t('If $1 is below $2', quoted(value), withLabels(below));
  if (above !== undefined) return t('If $1 is above $2', quoted(value), withLabels(above));
  return t('If the page meets its condition');
}

function describeEdit({ at, replacing, value }: Step, field: string): string {
  if (at === 'end') return t('Add $1 to the end of $2', quoted(value), field);
  if (at === 'start') return t('Add $1 to the start of $2', quoted(value), field);
  if (replacing) return t('Replace $1 with $2 in $3', quoted(replacing), quoted(value), field);
  return t('Type $1 into $2', quoted(value), field);
}

export function describeStep(step: Step): string {
  const [target, value, output] = [describeTarget(step.target), quoted(step.value), `‹${labelOf(step.output ?? '')}›`];
  const words: Record<string, () => string> = {
    navigate: () => t('Open $1', withLabels(step.url ?? '')),
    back: () => t('Go back'),
    forward: () => t('Go forward'),
    reload: () => t('Reload the page'),
    click: () => (step.button === 'right' ? t('Right-click $1', target) : t('Click $1', target)),
    double_click: () => t('Double-click $1', target),
    hover: () => t('Point at $1', target),
    fill: () => (step.value ? t('Type $1 into $2', value, target) : t('Empty $1', target)),
    edit: () => describeEdit(step, target),
    copy: () => t('Copy $1', target),
    select: () => t('Choose $1 in $2', (step.values ?? []).map(quoted).join(', '), target),
    check: () =>
      ({ true: t('Tick $1', target), false: t('Untick $1', target) })[step.value ?? ''] ??
      t('Set $1 to $2', target, value),
    press: () => t('Press $1', step.key ?? ''),
    upload: () => t('Upload $1 to $2', (step.files ?? []).map(quoted).join(', '), target),
    drag: () => t('Drag $1 onto $2', target, describeTarget(step.to)),
    dialog: () => (step.accept ? t("Answer the page's question with OK") : t("Answer the page's question with Cancel")),
    wait: () => t('Check that the page shows $1', target),
    read_text: () => t('Keep $1 as $2', target, output),
    read_table: () => t('Keep $1 as $2', target, output),
    handover: () => t('Ask me: $1', quoted(step.reason)),
    evaluate: () => t('Run a script in the page'),
    for_each: () => t('For each item of $1', step.list ? `‹${labelOf(step.list)}›` : target),
    for_each_page: () => t('For each page of $1', target),
    if: () => describeTest(step),
    call: () => t('Run the routine $1', quoted(step.routine)),
    set: () => t('Make $1 from $2', output, value),
    collect: () => t('Collect $1 from all its pages', target),
    keep_download: () => t('Keep the download as $1', quoted(step.file)),
  };
  return words[step.action]?.() ?? step.action;
}
