// The fields in which a person gives a run's values.

import { call, useData } from '../../kit/call';
import { Choice, Field } from '../../kit/controls';
import { t } from '../../kit/i18n';
import type { Param } from '../../kit/routine';
import { paramLabel } from './edits';

export type Given = Record<string, string>;

interface Props {
  params: Param[];
  value: Given;
  onChange: (values: Given) => void;
  /** Nobody is there to type a secret, and none is stored with a schedule. */
  isUnattended?: boolean;
}

export function ValueFields({ params, value, onChange, isUnattended }: Props) {
  const secrets = useData(() => call<{ name: string }[]>('person.secrets'), [], 0).value ?? [];
  const stored = secrets.map(({ name }): [string, string] => [`{{secret:${name}}}`, t('The stored secret $1', name)]);
  const field = (param: Param) => {
    const own = {
      label: paramLabel(param),
      value: value[param.name] ?? '',
      onChange: (text: string) => onChange({ ...value, [param.name]: text }),
    };
    const required = param.default === undefined;
    if (!param.secret) {
      const states: [string, string][] = [
        ['', t('Choose')],
        ['true', t('Yes')],
        ['false', t('No')],
      ];
      if (/^(true|false)$/.test(param.default ?? ''))
        return <Choice {...own} options={states.slice(own.value ? 1 : 0)} />;
      return <Field {...own} required={required} rows={param.default?.includes('\n') ? 4 : undefined} />;
    }
    const chosen = stored.some(([placeholder]) => placeholder === own.value) ? own.value : '';
    if (isUnattended) {
      return (
        <Choice
          {...own}
          value={chosen}
          options={[['', t('Choose a stored secret')], ...stored]}
          hint={t('Store it under Settings, Secrets.')}
        />
      );
    }
    return (
      <div class="stack">
        {stored.length > 0 && (
          <Choice
            {...own}
            label={t('$1 comes from', own.label)}
            value={chosen}
            options={[['', t('What I type')], ...stored]}
          />
        )}
        {!chosen && <Field {...own} type="password" required />}
      </div>
    );
  };
  return params.length ? <div class="fields">{params.map(field)}</div> : null;
}
