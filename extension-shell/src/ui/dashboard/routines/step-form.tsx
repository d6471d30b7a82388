// Adding or changing one step.

import { call, useData } from '../../kit/call';
import { Button, Choice, Field, Form, Preset, Tick, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import type { Param, Routine, Step } from '../../kit/routine';
import { describeTarget } from '../../kit/steps';
import { pointAt, purposeOf } from '../../pointing';
import { addressOf, defaultsOf } from './draft';
import { allSteps, inserted, type Path, paramLabel, replaced, retargeted, stepAt } from './edits';
import { isOnElement, KEEPERS, kinds, LISTS, stepOf, textField, type Values, valuesOf } from './step-values';
import { type Sources, shown, sourcesOf, TextField } from './text-field';

type Shared = ReturnType<typeof useValues<Values>> & { sources: Sources };

function Place({ values, set, bind, sources, routine, path }: Shared & { routine: Routine; path: Path }) {
  const isList = LISTS.includes(values.action);
  const point = async () => {
    const picked = await pointAt({ url: addressOf(routine, path[0] as number) }, purposeOf(values.action));
    if (!picked) return;
    const target = retargeted(values.target, picked.target, defaultsOf(routine));
    set({ target, row: shown(target.row?.[0] ?? '', sources) });
  };
  return (
    <>
      <fieldset>
        <legend>{isList ? t('The list') : t('Where')}</legend>
        <div class="row">
          <span class="grow">
            {values.target ? describeTarget({ ...values.target, row: [] }) : t('Not chosen yet')}
          </span>
          <Button onClick={point}>{values.target ? t('Point at it again') : t('Point at it')}</Button>
        </div>
      </fieldset>
      {!!values.target?.row?.length && (
        <TextField label={t('In the row that says')} {...bind('row')} sources={sources} required />
      )}
    </>
  );
}

function Text({ values, bind, sources }: Shared) {
  if (values.action === 'press') {
    const keys = ['Enter', 'Tab', 'Escape', 'ArrowDown'].map((key): [string, string] => [key, key]);
    return (
      <Preset label={t('Key')} {...bind('text')} options={keys} other={t('Other key')} hint={t('Such as: Control+s')} />
    );
  }
  const labels: Record<string, string> = {
    navigate: t('Page address'),
    select: t('Option'),
    handover: t('What to ask me'),
    keep_download: t('File name'),
  };
  const states = [
    ['true', t('Ticked')],
    ['false', t('Not ticked')],
    ...[...sources.values()].map((label) => [`‹${label}›`, `‹${label}›`]),
  ];
  return (
    <>
      {values.action === 'check' ? (
        <Choice label={t('Make it')} {...bind('text')} options={states as [string, string][]} />
      ) : (
        <TextField
          label={labels[values.action] ?? t('Text')}
          {...bind('text')}
          sources={sources}
          required={values.action !== 'fill'}
        />
      )}
      {!values.text.includes('‹') && values.target && (
        <Tick label={t('It varies: ask for it in each run')} {...bind('varies')} />
      )}
    </>
  );
}

function Test({ values: { test }, bind, sources }: Shared) {
  const tests: [string, string][] = [
    ['text', t('The page says')],
    ['url', t('The address has')],
    ['equals', t('A value is')],
    ['contains', t('A value has')],
    ['below', t('A value is below')],
    ['above', t('A value is above')],
  ];
  if (test === 'own') tests.push(['own', t('Its own condition is met')]);
  return (
    <>
      <Choice label={t('If')} {...bind('test')} options={tests} />
      {!['text', 'url', 'own'].includes(test) && (
        <TextField label={t('The value')} {...bind('subject')} sources={sources} required />
      )}
      {test !== 'own' && (
        <TextField
          label={['below', 'above'].includes(test) ? t('Number') : t('Text')}
          {...bind('operand')}
          sources={sources}
          required={test !== 'equals'}
        />
      )}
    </>
  );
}

function Callee({ values, set, sources, own }: Shared & { own: string }) {
  const all =
    useData(() => call<{ routines: { name: string; params: Param[] }[] }>('list_routines'), [], 0).value?.routines ??
    [];
  const names = all.filter(({ name }) => name !== own).map(({ name }): [string, string] => [name, name]);
  return (
    <>
      <Choice
        label={t('Routine')}
        value={values.routine}
        onChange={(routine) => set({ routine, params: {} })}
        options={[['', t('Choose one')], ...names]}
      />
      {all
        .find(({ name }) => name === values.routine)
        ?.params.map((param) => (
          <TextField
            key={param.name}
            label={paramLabel(param)}
            value={values.params[param.name] ?? ''}
            onChange={(value) => set({ params: { ...values.params, [param.name]: value } })}
            sources={sources}
            required={param.default === undefined}
          />
        ))}
    </>
  );
}

interface Props {
  routine: Routine;
  path: Path;
  isNew: boolean;
  /** Without a routine, nothing has changed. */
  onClose: (routine?: Routine) => void;
}

export function StepForm({ routine, path, isNew, onClose }: Props) {
  const [old, sources]: [Step, Sources] = [isNew ? { action: 'click' } : stepAt(routine, path), sourcesOf(routine)];
  const shared = { ...useValues(valuesOf(old, sources)), sources };
  const { values, set, bind } = shared;
  const { action } = values;
  const lists = allSteps(routine.steps).flatMap(({ action, output }) =>
    output && LISTS.includes(action) ? [output] : [],
  );
  const listOptions = [...new Set([...lists, ...routine.params.map(({ name }) => name), values.list])].filter(Boolean);
  const chooseKind = (action: string) =>
    set({ ...valuesOf({ action }, sources), text: { check: 'true', press: 'Enter' }[action] ?? '' });
  const done = () => {
    if (action === 'call' && !values.routine) throw new Error(t('Choose the routine to run.'));
    const [step, changed] = stepOf(old, values, routine, sources);
    onClose((isNew ? inserted : replaced)(changed, path, step));
  };
  return (
    <Dialog title={isNew ? t('Add a step') : t('Change the step')} onClose={() => onClose()}>
      <Form
        submit={isNew ? t('Add it') : t('Done')}
        onSubmit={done}
        beside={<Button onClick={() => onClose()}>{t('Cancel')}</Button>}
      >
        {isNew && <Choice label={t('What it does')} value={action} onChange={chooseKind} options={kinds()} />}
        {action === 'for_each' && (
          <Choice
            label={t('Go through')}
            {...bind('list')}
            options={[
              ['', t('A list on the page')],
              ...listOptions.map((name): [string, string] => [name, `‹${sources.get(name) ?? name}›`]),
            ]}
          />
        )}
        {(isOnElement(action) || (LISTS.includes(action) && !values.list)) && (
          <Place {...shared} routine={routine} path={path} />
        )}
        {textField(action) && <Text key={action} {...shared} />}
        {KEEPERS.includes(action) && !old.output && (
          <Field label={t('Keep it as')} {...bind('output')} required={!old.file} />
        )}
        {action === 'if' && <Test {...shared} />}
        {action === 'call' && <Callee {...shared} own={routine.name} />}
        {(isOnElement(action) || action === 'press') && (
          <details>
            <summary>{t('Checks')}</summary>
            <div class="stack">
              <TextField label={t('Afterwards the page must say')} {...bind('shows')} sources={sources} />
              {old.expect && (
                <Tick label={t('The page must react as it did when this was recorded')} {...bind('checks')} />
              )}
              <Tick label={t('Skip this step if its place is not on the page')} {...bind('optional')} />
            </div>
          </details>
        )}
      </Form>
    </Dialog>
  );
}
