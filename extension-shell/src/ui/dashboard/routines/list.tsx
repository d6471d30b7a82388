// All routines, and the ways to get another.

import { useState } from 'preact/hooks';
import { call, useData } from '../../kit/call';
import { Field, FileButton } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Empty, Loaded, Tag } from '../../kit/layout';
import type { Param } from '../../kit/routine';
import { StartButton } from '../parts/address';
import { Heading } from '../parts/heading';
import { link, useQuery } from '../parts/route';
import { Ago } from '../parts/time';
import { paramLabel } from './edits';
import { NewRoutineForm, Recordings } from './recordings';
import { useProgress } from './runs';

export interface LastRun {
  at: string;
  status: string;
  step?: number;
  reason: string | null;
  pictureId?: string;
}

export interface Listed {
  name: string;
  description: string;
  params: Param[];
  steps: number;
  lastRun: LastRun | null;
}

export const listRoutines = async (): Promise<Listed[]> =>
  (await call<{ routines: Listed[] }>('list_routines')).routines;

function Row({
  routine: { name, description, params, steps, lastRun },
  isRunning,
}: {
  routine: Listed;
  isRunning: boolean;
}) {
  return (
    <li class="entry">
      <div class="name">
        <a class="line" href={link('routines', name)}>
          {name}
        </a>
        <p class="quiet line">
          {description || [t('Steps: $1', steps), params.map(paramLabel).join(', ')].filter(Boolean).join(' · ')}
        </p>
      </div>
      <div class="row">
        {lastRun && !isRunning && (
          <span class="quiet">
            <Ago at={lastRun.at} />
          </span>
        )}
        {isRunning ? (
          <Tag tone="warn">{t('Running')}</Tag>
        ) : lastRun ? (
          <Tag tone={lastRun.status === 'passed' ? 'good' : 'bad'}>
            {lastRun.status === 'passed' ? t('Passed') : t('Failed')}
          </Tag>
        ) : (
          <Tag>{t('Not run yet')}</Tag>
        )}
      </div>
    </li>
  );
}

export function RoutineList() {
  const [routines, running, search] = [useData(listRoutines), useProgress().value ?? {}, useQuery('search')];
  const [file, setFile] = useState<File>();
  const fits = ({ name, description }: Listed) =>
    `${name} ${description}`.toLowerCase().includes(search.value.toLowerCase().trim());
  const names = routines.value?.map(({ name }) => name) ?? [];
  return (
    <>
      <Heading title={t('Routines')}>
        <FileButton accept=".json" onFile={setFile}>
          {t('Import')}
        </FileButton>
        <StartButton job="collect" />
        <StartButton job="record" look="primary" />
      </Heading>
      <Loaded data={routines}>
        {(all) =>
          all.length ? (
            <>
              {(all.length > 8 || search.value) && <Field label={t('Search')} type="search" {...search} />}
              <ul class="card list plain-list">
                {all.filter(fits).map((routine) => (
                  <Row key={routine.name} routine={routine} isRunning={Object.hasOwn(running, routine.name)} />
                ))}
                {!all.some(fits) && <li class="entry quiet">{t('No routine fits. Change the search.')}</li>}
              </ul>
            </>
          ) : (
            <Empty title={t('No routines yet')}>
              <p>
                {t(
                  'Go to the page where a task begins, right-click it and choose “Record a task”. Do it once, and tabroost can do it again.',
                )}
              </p>
            </Empty>
          )
        }
      </Loaded>
      <Recordings names={names} />
      {file && (
        <NewRoutineForm
          title={t('Import a routine')}
          suggested={file.name.replace(/(\.recorder)?\.json$/i, '')}
          names={names}
          make={async (name) => call('import_routine', { name, content: await file.text() })}
          onClose={() => setFile(undefined)}
        />
      )}
    </>
  );
}
