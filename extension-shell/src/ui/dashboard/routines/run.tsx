// Running a routine once.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { Button, Form, Tick } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Note } from '../../kit/layout';
import type { Routine } from '../../kit/routine';
import { Message } from '../../kit/toast';
import { Ago } from '../parts/time';
import { defaultsOf } from './draft';
import { isUsed } from './edits';
import { FailureCard } from './failure';
import type { LastRun } from './list';
import { Outputs } from './outputs';
import { type Result, Running, type Runs, shortfall } from './runs';
import { type Given, ValueFields } from './value-fields';

/** The values of each routine's last run from this page. They may be secrets, so they are only here. */
const sent = new Map<string, Given>();

function Ended({ routine, result }: { routine: Routine; result: Result }) {
  const [{ name }, { reply, endedAt }, missing] = [routine, result, shortfall(result)];
  if (missing || !reply)
    return (
      <Note tone="bad">
        <Message text={missing ?? ''} />
      </Note>
    );
  const { failure, tabId, dryRun } = reply;
  const params = sent.get(name);
  const goOn = () => call('person.run', { run: { name, params, tabId, fromStep: failure?.step } });
  return (
    <>
      {failure ? (
        <FailureCard
          key={endedAt}
          {...{ routine, failure, tabId }}
          at={endedAt ?? ''}
          values={params}
          goOn={params && tabId ? goOn : undefined}
        />
      ) : (
        <Note tone="good">
          <p>
            <strong>
              {dryRun
                ? t('The try went well, and nothing was sent.')
                : t('It passed. Every step was done and checked.')}
            </strong>
          </p>
        </Note>
      )}
      <Outputs {...reply} />
    </>
  );
}

export function RunOnce({
  routine,
  runs: { progress, result },
  lastRun,
}: {
  routine: Routine;
  runs: Runs;
  lastRun?: LastRun | null;
}) {
  const { name } = routine;
  const [[given, setGiven], [inView, setInView]] = [useState(sent.get(name) ?? {}), useState(true)];
  const params = routine.params.filter((param) => isUsed(routine, param.name));
  const all = { ...defaultsOf(routine), ...given };
  const values = Object.fromEntries(params.flatMap(({ name }) => (name in all ? [[name, all[name]]] : [])));
  const start = (dryRun: boolean) => {
    sent.set(name, values);
    return call('person.run', { run: { name, params: values, dryRun }, inView: inView && !dryRun });
  };
  // A schedule or an agent may have run it since.
  const other =
    result !== undefined && lastRun && lastRun.at > (result?.endedAt ?? result?.startedAt ?? '') ? lastRun : undefined;
  const at = other?.at ?? (result?.hasRows ? undefined : (result?.endedAt ?? result?.startedAt));
  if (progress) return <Running routine={routine} progress={progress} />;
  return (
    <>
      <Card title={t('Run it once')}>
        <Form
          submit={t('Run now')}
          onSubmit={() => start(false)}
          beside={<Button onClick={() => start(true)}>{t('Try it without sending')}</Button>}
        >
          <ValueFields params={params} value={values} onChange={setGiven} />
          <Tick label={t('Let me watch it in a tab')} value={inView} onChange={setInView} />
        </Form>
      </Card>
      <div aria-live="polite">
        {at && (
          <Card
            title={t('Last run')}
            beside={
              <span class="quiet">
                <Ago at={at} />
              </span>
            }
          >
            {!other ? (
              result && <Ended routine={routine} result={result} />
            ) : other.reason ? (
              <FailureCard
                key={at}
                routine={routine}
                at={at}
                failure={{ ...other, reason: other.reason, step: other.step ?? 0 }}
              />
            ) : (
              <p>{other.status === 'passed' ? t('It passed.') : t('It did not pass.')}</p>
            )}
          </Card>
        )}
      </div>
    </>
  );
}
