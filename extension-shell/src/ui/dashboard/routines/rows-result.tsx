// How a list of rows went, and what is left to do.

import { Button } from '../../kit/controls';
import { download, fromBase64 } from '../../kit/files';
import { t } from '../../kit/i18n';
import { Card, Note, Tag } from '../../kit/layout';
import { plainly } from '../../kit/plain';
import type { Routine } from '../../kit/routine';
import { Table } from '../../kit/table';
import { Message } from '../../kit/toast';
import { Ago } from '../parts/time';
import { FailureCard } from './failure';
import { type Result, type RowOutcome, shortfall } from './runs';

const MOST_LISTED = 50;

interface Props {
  routine: Routine;
  result: Result;
  /** Runs the same sheet again, with this flag of `run_routine`. Missing if that sheet is no longer here. */
  again?: (flag: string, mostRows?: number) => Promise<unknown>;
}

function Held({ rows, toSendAll, again }: { rows: RowOutcome[]; toSendAll: string; again: Props['again'] }) {
  const sent = rows.filter(({ earlier }) => earlier).length;
  return (
    <>
      <Note tone="warn">
        <p>
          <strong>{t('Nothing was run.')}</strong>{' '}
          {sent
            ? t(
                '$1 of these $2 rows have been sent before, and tabroost sends none twice unless you say so.',
                sent,
                rows.length,
              )
            : t(
                'An unfinished run of this list sent rows that it no longer has. If they are in it with other values, take them out.',
              )}
        </p>
      </Note>
      {again && (
        <div class="row">
          {sent < rows.length && (
            <Button look="primary" onClick={() => again('resume')}>
              {t('Send only the other $1', rows.length - sent)}
            </Button>
          )}
          <Button onClick={() => again(toSendAll)}>{t('Send all $1 again', rows.length)}</Button>
        </div>
      )}
    </>
  );
}

function Tally({ routine, result, again, rows }: Props & { rows: RowOutcome[] }) {
  const [passed, failed, doubtful, left] = ['passed', 'failed', 'in_doubt', 'skipped'].map((status) =>
    rows.filter((row) => row.status === status),
  );
  const [file, first] = [result.reply?.results, failed.find(({ earlier }) => !earlier) ?? failed[0]];
  const keep = () =>
    file &&
    download(
      `${routine.name} results.${file.mimeType.includes('csv') ? 'csv' : 'xlsx'}`,
      fromBase64(file.base64),
      file.mimeType,
    );
  const line = ({ index, line, failure }: RowOutcome) => [
    `${line ?? index + 1}`,
    failure
      ? t('Step $1: $2', failure.step + 1, plainly(failure.reason))
      : t('The run was cut off during this row. Check the site to see whether it arrived.'),
  ];
  const troubled = [...doubtful, ...failed];
  return (
    <>
      <div class="row">
        <Tag tone={passed.length ? 'good' : 'plain'}>{t('$1 of $2 passed', passed.length, rows.length)}</Tag>
        {failed.length > 0 && <Tag tone="bad">{t('$1 failed', failed.length)}</Tag>}
        {doubtful.length > 0 && <Tag tone="warn">{t('$1 in doubt', doubtful.length)}</Tag>}
        {left.length > 0 && <Tag>{t('$1 not run', left.length)}</Tag>}
      </div>
      <div class="row">
        {again && left.length > 0 && (
          <Button look="primary" onClick={() => again('resume')}>
            {t('Run the other $1', left.length)}
          </Button>
        )}
        {again && failed.length > 0 && (
          <Button
            look={left.length ? undefined : 'primary'}
            onClick={() => again('retryFailed', left.length ? failed.length : undefined)}
          >
            {t('Retry only what failed')}
          </Button>
        )}
        {file && <Button onClick={keep}>{t('Download the results')}</Button>}
      </div>
      {!again && failed.length + left.length > 0 && (
        <p class="quiet">{t('To go on, give the file again. Rows that were sent are not sent twice.')}</p>
      )}
      {troubled.length > 0 && (
        <Table
          label={t('Rows that did not pass')}
          headers={[t('Line'), t('What happened')]}
          rows={troubled.slice(0, MOST_LISTED).map(line)}
        />
      )}
      {troubled.length > MOST_LISTED && <p class="quiet">{t('The results file has the others.')}</p>}
      {first?.failure && (
        <>
          <h3>{t('Line $1', first.line ?? first.index + 1)}</h3>
          <FailureCard
            key={result.endedAt}
            routine={routine}
            failure={first.failure}
            at={first.sentAt ?? result.endedAt ?? ''}
          />
        </>
      )}
    </>
  );
}

export function RowsResult(props: Props) {
  const [{ result, again }, missing] = [props, shortfall(props.result)];
  const { rows = [], held } = result.reply ?? {};
  return (
    <Card
      title={t('Last list')}
      beside={
        <span class="quiet">
          <Ago at={result.endedAt ?? result.startedAt} />
        </span>
      }
    >
      {missing ? (
        <Note tone="bad">
          <Message text={missing} />
          {again && !result.error && (
            <Button onClick={() => again('resume')}>{t('Run the rows that were not sent')}</Button>
          )}
        </Note>
      ) : held ? (
        <Held rows={rows} toSendAll={held.toSendAll} again={again} />
      ) : (
        <Tally {...props} rows={rows} />
      )}
    </Card>
  );
}
