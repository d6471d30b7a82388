// The start of a recording: at once, or after the earlier steps of a routine have been played.

import { useEffect, useState } from 'preact/hooks';
import { call } from '../kit/call';
import { Button, Field, Form } from '../kit/controls';
import { t } from '../kit/i18n';
import { labelOf, type Param } from '../kit/routine';
import { Screen, Trouble } from './parts';
import { ask } from './picking';
import type { Task } from './task';

export function Begin({ task, onBegun, onDone }: { task: Task; onBegun: () => unknown; onDone: () => void }) {
  const { tabId, from } = task;
  const [[needs, setNeeds], [params, setParams]] = [useState<Param[]>([]), useState<Record<string, string>>({})];
  const [error, setError] = useState<unknown>();
  const begin = async () => {
    setNeeds([]);
    await call(`pointing.recording.${from ? 'beginFrom' : 'begin'}`, { tabId, ...from, params }).then(
      onBegun,
      setError,
    );
  };
  useEffect(() => {
    const needed = from ? ask<Param[]>('recording.needs', from) : Promise.resolve([]);
    needed.then((all) => (all.length ? setNeeds(all) : begin()), setError);
  }, []);
  const cancel = (
    <Button onClick={() => ask('cancel', { tabId }).then(onDone)}>{error ? t('Close') : t('Cancel')}</Button>
  );
  return (
    <Screen title={t('Record a task')}>
      <Trouble error={error} />
      {needs.length ? (
        <Form submit={t('Play the earlier steps')} onSubmit={begin} beside={cancel}>
          <p>{t('The earlier steps need these. They are not saved.')}</p>
          {needs.map(({ name, secret }) => (
            <Field
              key={name}
              label={labelOf(name)}
              type={secret ? 'password' : 'text'}
              value={params[name] ?? ''}
              onChange={(value) => setParams({ ...params, [name]: value })}
              required
            />
          ))}
        </Form>
      ) : (
        <>
          {!error && (
            <>
              <p role="status">{from?.step ? t('Playing the earlier steps. Leave the page alone.') : t('Starting…')}</p>
              <progress aria-label={t('Starting…')} />
            </>
          )}
          {(from || !!error) && <div class="row">{cancel}</div>}
        </>
      )}
    </Screen>
  );
}
