// Routines that run by themselves: when they are next due, and how they went.

import { useState } from 'preact/hooks';
import { call, useData, useLatest } from '../../kit/call';
import { Button } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Empty, Loaded, Tag, type Tone } from '../../kit/layout';
import { Message } from '../../kit/toast';
import { remove } from '../parts/deleting';
import { Heading } from '../parts/heading';
import { Picture } from '../parts/picture';
import { link } from '../parts/route';
import { dateAndTime } from '../parts/time';
import { listRoutines } from '../routines/list';
import { Outputs } from '../routines/outputs';
import { ComingTimes, type Schedule, ScheduleForm } from './form';
import { describeTiming } from './timing';

interface PastRun {
  startedAt: string;
  status: string;
  step?: number;
  reason?: string;
  pictureId?: string;
  outputs?: Record<string, unknown>;
  files?: string[];
}

type WithRuns = Schedule & { runs: PastRun[]; runsKept: number };

const PAGE = 10;

const list = async (args: object) => (await call<{ schedules: WithRuns[] }>('list_schedules', args)).schedules;

function Status({ status }: PastRun) {
  const states: Record<string, [Tone, string]> = {
    passed: ['good', t('Passed')],
    failed: ['bad', t('Failed')],
    running: ['warn', t('Running')],
    in_doubt: ['bad', t('Cut off')],
  };
  const [tone, text] = states[status] ?? ['plain', t('Skipped')];
  return <Tag tone={tone}>{text}</Tag>;
}

function History({ schedule: { scheduleId, name, runs, runsKept } }: { schedule: WithRuns }) {
  const [offset, setOffset] = useState(0);
  const load = async () =>
    (await list({ name, limit: PAGE, offset })).find((one) => one.scheduleId === scheduleId)?.runs ?? [];
  const past = useLatest(useData(load, [offset, runs[0]], 0));
  const entry = (run: PastRun) => (
    <li key={run.startedAt} class="stack">
      <div class="row">
        <Status {...run} />
        <span class="grow">{dateAndTime(run.startedAt)}</span>
        {run.pictureId && <Picture id={run.pictureId} label={t('The page when the run stopped')} isThumbnail />}
      </div>
      {run.reason && (
        <Message text={run.step === undefined ? run.reason : t('Step $1: $2', run.step + 1, run.reason)} />
      )}
      <Outputs {...run} />
    </li>
  );
  return (
    <div class="stack">
      <Loaded data={past}>{(all) => <ol class="plain-list ruled">{all.map(entry)}</ol>}</Loaded>
      <div class="row">
        {offset > 0 && (
          <Button look="small" onClick={() => setOffset(offset - PAGE)}>
            {t('Newer runs')}
          </Button>
        )}
        {offset + PAGE < runsKept && (
          <Button look="small" onClick={() => setOffset(offset + PAGE)}>
            {t('Older runs')}
          </Button>
        )}
      </div>
    </div>
  );
}

function Entry({ schedule, onChange }: { schedule: WithRuns; onChange: () => void }) {
  const [{ scheduleId, name, cron, everyMinutes, nextRunAt, runs, runsKept }, [isOpen, setOpen]] = [
    schedule,
    useState(false),
  ];
  return (
    <li class="card stack">
      <div class="row">
        <div class="grow">
          <h2>
            <a href={link('routines', name)}>{name}</a>
          </h2>
          <p>{describeTiming(schedule)}</p>
          <ComingTimes timing={() => ({ cron, everyMinutes })} first={nextRunAt} />
        </div>
        {runs[0] && <Status {...runs[0]} />}
        <Button look="small" onClick={onChange}>
          {t('Change')}
        </Button>
        <Button look="small" onClick={() => remove('schedule', [scheduleId], t('Deleted the schedule of $1.', name))}>
          {t('Delete')}
        </Button>
      </div>
      {runs[0]?.status === 'failed' && (
        <div class="note bad">
          <Message text={runs[0].reason ?? ''} />
          <a href={link('routines', name)}>{t('Mend the routine')}</a>
        </div>
      )}
      {runsKept > 0 && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{t('History ($1)', runsKept)}</summary>
          {isOpen && <History schedule={schedule} />}
        </details>
      )}
    </li>
  );
}

/** Without a `name`, those of all routines, as a page of its own. */
export function Schedules({ name }: { name?: string }) {
  const data = useData(async () => ({
    schedules: await list({ name, limit: 1 }),
    routines: (await listRoutines()).filter((routine) => !name || routine.name === name),
  }));
  const [form, setForm] = useState<{ schedule?: Schedule }>();
  const add = !!data.value?.routines.length && (
    <Button look="primary" onClick={() => setForm({})}>
      {t('New schedule')}
    </Button>
  );
  return (
    <>
      {!name && <Heading title={t('Schedules')}>{add}</Heading>}
      <Loaded data={data}>
        {({ schedules, routines }) => (
          <>
            {schedules.length ? (
              <ul class="stack plain-list">
                {schedules.map((schedule) => (
                  <Entry key={schedule.scheduleId} schedule={schedule} onChange={() => setForm({ schedule })} />
                ))}
              </ul>
            ) : (
              <Empty title={t('Nothing is scheduled')}>
                <p>
                  {t('A schedule runs a routine at set times while the browser is open, and alerts you if it fails.')}
                </p>
                {!routines.length && <a href={link('routines')}>{t('Record a routine first')}</a>}
              </Empty>
            )}
            {name && <div>{add}</div>}
            {form && <ScheduleForm routines={routines} {...form} onClose={() => setForm(undefined)} />}
          </>
        )}
      </Loaded>
    </>
  );
}
