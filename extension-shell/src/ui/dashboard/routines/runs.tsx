// A run that the person started: how far it is, and how it ended.

import { call, type Data, useData } from '../../kit/call';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import type { Routine } from '../../kit/routine';
import { describeStep } from '../../kit/steps';
import { labelled } from './edits';

export interface Failure {
  step: number;
  reason: string;
  acted?: boolean;
  pictureId?: string;
}

export interface Outcome {
  status: 'passed' | 'failed' | 'skipped' | 'in_doubt';
  outputs: Record<string, unknown>;
  files?: string[];
  failure?: Failure;
  dryRun?: string;
  tabId?: number;
}

export interface RowOutcome extends Outcome {
  index: number;
  line?: number;
  earlier?: boolean;
  sentAt?: string;
}

export interface Result {
  startedAt: string;
  endedAt: string | null;
  hasRows: boolean;
  isStopped: boolean;
  error: string | null;
  reply:
    | (Outcome & {
        rows?: RowOutcome[];
        held?: { reason: string; toSendAll: string };
        results?: { mimeType: string; base64: string };
      })
    | null;
}

export interface Progress {
  step: number;
  rows: number;
  rowsDone: number;
  rowsFailed: number;
  rowsAllowed: number | null;
}

export interface Runs {
  progress?: Progress;
  /** Of the last one, while none is going. */
  result?: Result | null;
}

export const useProgress = (): Data<Record<string, Progress>> =>
  useData(() => call<Record<string, Progress>>('person.progress'), [], 400);

export function useRuns(name: string): Runs {
  const progress = useProgress().value?.[name];
  const load = async () => {
    const result = await call<Result | null>('person.result', { name });
    // A run that has only just begun has not been cut off.
    return result && !result.endedAt && name in (await call<object>('person.progress')) ? null : result;
  };
  const result = useData(load, [name, !progress], 0).value;
  return progress ? { progress } : { result };
}

export function Running({ routine, progress }: { routine: Routine; progress: Progress }) {
  const { step, rows, rowsDone, rowsFailed, rowsAllowed } = progress;
  const [current, count] = [routine.steps[step], routine.steps.length];
  const isEnding = rows > 0 && rowsAllowed === 0;
  return (
    <section class="card stack" aria-label={t('The run')}>
      <div class="row">
        <div class="grow">
          <h2>{rows ? t('Row $1 of $2', rowsDone + 1, rows) : t('Running')}</h2>
          <p>{current && t('Step $1 of $2: $3', step + 1, count, describeStep(labelled(current, routine.params)))}</p>
          {rowsFailed > 0 && <p>{t('Failed so far: $1', rowsFailed)}</p>}
          <p class="quiet">{isEnding ? t('It stops after this row.') : t('It goes on if you close this page.')}</p>
        </div>
        <Button look="danger" onClick={() => call('person.stopRun', { name: routine.name })}>
          {isEnding ? t('Stop at once') : t('Stop')}
        </Button>
      </div>
      <progress aria-label={t('Progress')} max={rows || 1} value={rowsDone + step / count} />
    </section>
  );
}

/** Why a run has no outcome, if it has none. */
export function shortfall({ endedAt, isStopped, error }: Result): string | null {
  if (isStopped)
    return t('You stopped the run. What it had done stays done, so check the site before you run it again.');
  return endedAt
    ? error
    : t('The run was cut off, and may or may not have taken effect. Check the site before you run it again.');
}
