// A text of a step, in which values stand by their labels: "Dear ‹Customer name›".

import { Field } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { labelOf, type Routine } from '../../kit/routine';
import { allSteps, literal, paramLabel, placeholder } from './edits';

/** Labels by name, of all that a step may use. */
export type Sources = Map<string, string>;

export function sourcesOf({ params, steps }: Routine): Sources {
  const read = allSteps(steps).flatMap((step) => [step.output, step.action === 'for_each' && (step.as ?? 'item')]);
  const sources: Sources = new Map();
  const add = (name: string, label: string) =>
    sources.has(name) || sources.set(name, [...sources.values()].includes(label) ? `${label} (${name})` : label);
  for (const param of params) add(param.name, paramLabel(param));
  for (const name of read) if (name) add(name, labelOf(name));
  add('today', t('Today'));
  return sources;
}

export const shown = (template: string, sources: Sources): string =>
  template.replace(/\{\{\{\{|\{\{([^{}.]+)(?:\.([^{}]+))?\}\}/g, (_, name?: string, field?: string) =>
    name ? `‹${sources.get(name.trim()) ?? name}${field ? `: ${field}` : ''}›` : '{{',
  );

export function stored(text: string, sources: Sources): string {
  const nameOf = (label: string) => [...sources].find(([, own]) => own === label)?.[0];
  return literal(text).replace(/‹([^‹›]+)›/g, (whole, inside: string) => {
    const [, label = '', field = ''] = /^(.*): (.+)$/.exec(inside) ?? [];
    const ofItem = nameOf(label) && `${nameOf(label)}.${field.replace(/[^\p{L}\p{N}.]+/gu, '_')}`;
    const name = nameOf(inside) ?? ofItem ?? (inside.startsWith('secret:') ? inside : undefined);
    return name ? placeholder(name) : whole;
  });
}

interface Props {
  label: string;
  /** As [`shown`] gives it. */
  value: string;
  onChange: (value: string) => void;
  sources: Sources;
  required?: boolean;
}

export function TextField({ sources, ...field }: Props) {
  const insert = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    field.onChange(`${field.value}‹${currentTarget.value}›`);
    currentTarget.value = '';
  };
  const hint = sources.has('item') ? t("For one column of a loop's item, write ‹Item: Price›.") : undefined;
  return (
    <div class="with-values">
      <Field {...field} hint={hint} rows={field.value.includes('\n') ? 4 : undefined} />
      <select aria-label={t('Add a value to $1', field.label)} onChange={insert}>
        <option value="">{t('Add a value')}</option>
        {[...sources.values()].map((label) => (
          <option key={label}>{label}</option>
        ))}
      </select>
    </div>
  );
}
