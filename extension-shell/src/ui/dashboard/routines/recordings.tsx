// Recordings that are no routine yet, such as those that were interrupted, and naming a new routine.

import { useState } from 'preact/hooks';
import { call, useData } from '../../kit/call';
import { Button, Field, Form } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog, Note } from '../../kit/layout';
import { plainly } from '../../kit/plain';
import { remove } from '../parts/deleting';
import { bare } from '../parts/heading';
import { go, link } from '../parts/route';
import { Ago } from '../parts/time';

interface Recording {
  runId: string;
  targetUrl: string;
  status: string;
  startedAt: string;
  stopReason: string | null;
  interactions: number;
}

interface FormProps {
  title: string;
  suggested: string;
  /** Those that are taken. */
  names: string[];
  caution?: string;
  make: (name: string) => Promise<{ warnings: string[] }>;
  onClose: () => void;
}

export function NewRoutineForm({ title, suggested, names, caution, make, onClose }: FormProps) {
  const [[name, setName], [warnings, setWarnings]] = [useState(suggested), useState<string[]>()];
  const done = async () => {
    const made = await make(name.trim());
    if (made.warnings.length) return setWarnings(made.warnings);
    go('routines', name.trim(), 'steps');
  };
  const hint = names.includes(name.trim())
    ? t('A routine has this name. It will be kept as an earlier version of this one.')
    : undefined;
  return (
    <Dialog title={title} onClose={onClose}>
      {warnings ? (
        <>
          {warnings.map((warning) => (
            <Note key={warning} tone="warn">
              <p>{plainly(warning)}</p>
            </Note>
          ))}
          <a href={link('routines', name.trim(), 'steps')}>{t('It is saved. See its steps')}</a>
        </>
      ) : (
        <Form submit={t('Save')} onSubmit={done}>
          {caution && (
            <Note tone="warn">
              <p>{caution}</p>
            </Note>
          )}
          <Field label={t('Name')} value={name} onChange={setName} hint={hint} required />
        </Form>
      )}
    </Dialog>
  );
}

export function Recordings({ names }: { names: string[] }) {
  const recordings = useData(() => call<Recording[]>('person.unsavedRecordings')).value ?? [];
  const [saving, setSaving] = useState<Recording>();
  const isPartial = !!saving?.stopReason?.startsWith('max_');
  const row = (recording: Recording) => {
    const { runId, targetUrl, status, startedAt, interactions } = recording;
    return (
      <li key={runId} class="entry">
        <div class="name">
          <strong class="line">{bare(targetUrl)}</strong>
          <p class="quiet">
            <Ago at={startedAt} /> · {t('Actions: $1', interactions)}
          </p>
        </div>
        {status === 'recording' ? (
          <Button look="small" onClick={() => call('robot_training_stop', { runId })}>
            {t('Stop recording')}
          </Button>
        ) : (
          <>
            <Button look="small" onClick={() => setSaving(recording)}>
              {t('Save as a routine')}
            </Button>
            <Button look="small" onClick={() => remove('recording', [runId], t('Deleted the recording.'))}>
              {t('Delete')}
            </Button>
          </>
        )}
      </li>
    );
  };
  return (
    <>
      {recordings.length > 0 && (
        <>
          <h2>{t('Recordings that are not saved yet')}</h2>
          <ul class="card list plain-list">{recordings.map(row)}</ul>
        </>
      )}
      {saving && (
        <NewRoutineForm
          title={t('Save as a routine')}
          suggested=""
          names={names}
          caution={
            isPartial || saving.status === 'interrupted'
              ? t(
                  'This recording was cut short, so the end of the task may be missing. Read its steps before you run it.',
                )
              : undefined
          }
          make={(name) => call('save_routine', { name, runId: saving.runId, partial: isPartial })}
          onClose={() => setSaving(undefined)}
        />
      )}
    </>
  );
}
