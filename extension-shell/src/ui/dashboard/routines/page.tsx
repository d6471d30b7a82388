// One routine: running it, and changing it.

import { useState } from 'preact/hooks';
import { call, useData } from '../../kit/call';
import { Button, Field, Form, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog, Empty, Loaded } from '../../kit/layout';
import type { Routine } from '../../kit/routine';
import { toast } from '../../kit/toast';
import { remove } from '../parts/deleting';
import { Heading, Parts } from '../parts/heading';
import { go } from '../parts/route';
import { Schedules } from '../schedules/page';
import { type Draft, save, useDraft } from './draft';
import { type LastRun, listRoutines } from './list';
import { Params } from './params';
import { Rows } from './rows';
import { RunOnce } from './run';
import { useRuns } from './runs';
import { Steps } from './steps';
import { ExportForm, Versions } from './versions';

function NameForm({ routine, draft, onClose }: { routine: Routine; draft: Draft; onClose: () => void }) {
  const { values, bind } = useValues({ name: routine.name, description: routine.description ?? '' });
  const rename = async () => {
    if (draft.isChanged) throw new Error(t('Save or discard your changes first.'));
    const to = values.name.trim();
    await save({ ...routine, description: values.description });
    if (to !== routine.name) await call('person.renameRoutine', { name: routine.name, to });
    onClose();
    go('routines', to);
  };
  return (
    <Dialog title={t('Rename the routine')} onClose={onClose}>
      <Form submit={t('Save')} onSubmit={rename}>
        <Field
          label={t('Name')}
          {...bind('name')}
          hint={t('Its schedules and monitors follow the new name.')}
          required
        />
        <Field label={t('What it is for')} {...bind('description')} />
      </Form>
    </Dialog>
  );
}

function Unsaved({ draft: { routine, set } }: { draft: Draft }) {
  const keep = async () => {
    await save(routine);
    set();
    toast(t('The routine is saved.'));
  };
  const discard = () => {
    set();
    toast(t('Your changes are discarded.'), async () => set(routine));
  };
  return (
    <div class="note warn unsaved">
      <p>{t('You have changed this routine. Runs use the saved one until you save.')}</p>
      <Button look="primary" onClick={keep}>
        {t('Save changes')}
      </Button>
      <Button onClick={discard}>{t('Discard')}</Button>
    </div>
  );
}

function Details({ routine, lastRun, part }: { routine: Routine; lastRun: LastRun | null; part: string }) {
  const [{ name, description }, draft, runs] = [routine, useDraft(routine), useRuns(routine.name)];
  const [dialog, setDialog] = useState<'name' | 'export'>();
  const close = () => setDialog(undefined);
  const discard = async () => {
    await remove('routine', [name], t('Deleted $1, with its schedules.', name));
    draft.set();
    go('routines');
  };
  const parts = {
    run: [t('Run'), () => <RunOnce {...{ routine, runs, lastRun }} />],
    rows: [t('Rows'), () => <Rows {...{ routine, runs }} />],
    schedule: [t('Schedule'), () => <Schedules name={name} />],
    steps: [t('Steps'), () => <Steps draft={draft} />],
    values: [t('Values'), () => <Params draft={draft} />],
    versions: [t('Versions'), () => <Versions name={name} />],
  } as const;
  const current = (Object.hasOwn(parts, part) ? part : 'run') as keyof typeof parts;
  return (
    <>
      <Heading
        title={name}
        above={['routines', t('Routines')]}
        under={description && <p class="quiet">{description}</p>}
      >
        <Button onClick={() => setDialog('name')}>{t('Rename')}</Button>
        <Button onClick={() => setDialog('export')}>{t('Export')}</Button>
        <Button onClick={discard}>{t('Delete')}</Button>
      </Heading>
      <Parts
        label={t('Parts of the routine')}
        base={['routines', name]}
        parts={Object.entries(parts).map(([key, [title]]) => [key, title])}
        current={current}
      />
      {draft.isChanged && <Unsaved draft={draft} />}
      {parts[current][1]()}
      {dialog === 'name' && <NameForm {...{ routine, draft }} onClose={close} />}
      {dialog === 'export' && <ExportForm name={name} onClose={close} />}
    </>
  );
}

export function RoutinePage({ name, part = 'run' }: { name: string; part?: string }) {
  const data = useData(async () => {
    const listed = (await listRoutines()).find((routine) => routine.name === name);
    return listed ? { routine: await call<Routine>('get_routine', { name }), lastRun: listed.lastRun } : null;
  });
  return (
    <Loaded data={data}>
      {(found) =>
        found ? (
          <Details {...found} part={part} />
        ) : (
          <>
            <Heading title={name} above={['routines', t('Routines')]} />
            <Empty title={t('There is no routine of this name')}>
              <p>{t('It may have been renamed or deleted. The others are under Routines.')}</p>
            </Empty>
          </>
        )
      }
    </Loaded>
  );
}
