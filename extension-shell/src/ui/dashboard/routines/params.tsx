// The values that vary from run to run: a routine's parameters.

import { useState } from 'preact/hooks';
import { Button, Choice, Field, Form, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog, Empty } from '../../kit/layout';
import { labelOf, type Param } from '../../kit/routine';
import { toast } from '../../kit/toast';
import type { Draft } from './draft';
import { freeName, isUsed, paramLabel, withoutParam, withParam } from './edits';

function ParamForm({ draft, param, onClose }: { draft: Draft; param: Param; onClose: () => void }) {
  const kind = param.secret ? 'secret' : param.default === undefined && param.name ? 'asked' : 'usual';
  const { values, bind } = useValues({ label: paramLabel(param), kind, usual: param.default ?? '' });
  const done = () => {
    const [label, name] = [values.label.trim(), param.name || freeName(draft.routine, values.label)];
    if (
      draft.routine.params.some(
        (other) => other.name !== name && paramLabel(other).toLowerCase() === label.toLowerCase(),
      )
    ) {
      throw new Error(t('Another value has that name. Choose a different one.'));
    }
    const usual = values.kind === 'usual' ? values.usual : undefined;
    draft.set(
      withParam(draft.routine, {
        name,
        label: label === labelOf(name) ? undefined : label,
        secret: values.kind === 'secret',
        default: usual,
      }),
    );
    onClose();
  };
  const kinds: [string, string][] = [
    ['usual', t('It has a usual value')],
    ['asked', t('It must be given in each run')],
    ['secret', t('It is a secret, and is never stored')],
  ];
  return (
    <Dialog title={param.name ? t('Change the value') : t('Add a value')} onClose={onClose}>
      <Form submit={t('Done')} onSubmit={done}>
        <Field label={t('Name')} {...bind('label')} required />
        <Choice label={t('Kind')} {...bind('kind')} options={kinds} />
        {values.kind === 'usual' && (
          <Field label={t('Usual value')} {...bind('usual')} rows={values.usual.includes('\n') ? 4 : undefined} />
        )}
      </Form>
    </Dialog>
  );
}

export function Params({ draft }: { draft: Draft }) {
  const [[edited, setEdited], { routine, set }] = [useState<Param>(), draft];
  const drop = (param: Param, done: string) => {
    set(withoutParam(routine, param));
    toast(done, async () => set(routine));
  };
  const answers = new Map([
    ['true', t('Yes')],
    ['false', t('No')],
  ]);
  const row = (param: Param) => {
    const [label, used] = [paramLabel(param), isUsed(routine, param.name)];
    const kind = param.secret
      ? t('A secret')
      : param.default === undefined
        ? t('Given in each run')
        : t('Usually “$1”', answers.get(param.default) ?? param.default);
    return (
      <li key={param.name} class="entry">
        <div class="name">
          <strong>{label}</strong>
          <p class="quiet line">{used ? kind : t('No step uses it')}</p>
        </div>
        <Button look="bare" label={t('Change $1', label)} onClick={() => setEdited(param)}>
          {t('Change')}
        </Button>
        {used && param.default !== undefined && (
          <Button
            look="bare"
            label={t('Make fixed: $1', label)}
            onClick={() => drop(param, t('$1 is now the same in each run.', label))}
          >
            {t('Make fixed')}
          </Button>
        )}
        {!used && (
          <Button look="bare" label={t('Delete $1', label)} onClick={() => drop(param, t('Deleted $1.', label))}>
            {t('Delete')}
          </Button>
        )}
      </li>
    );
  };
  return (
    <>
      {routine.params.length ? (
        <ul class="card list plain-list">{routine.params.map(row)}</ul>
      ) : (
        <Empty title={t('Nothing varies yet')}>
          <p>{t('Under Steps, change a step that types or chooses something, and tick “It varies”.')}</p>
        </Empty>
      )}
      <div>
        <Button onClick={() => setEdited({ name: '' })}>{t('Add a value')}</Button>
      </div>
      {edited && <ParamForm draft={draft} param={edited} onClose={() => setEdited(undefined)} />}
    </>
  );
}
