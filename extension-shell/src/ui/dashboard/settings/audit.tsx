// What agents, routines and monitors have done.

import { useState } from 'preact/hooks';
import { call, useData, useLatest } from '../../kit/call';
import { Button, Field } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Card, Loaded } from '../../kit/layout';
import { labelOf } from '../../kit/routine';
import { Table } from '../../kit/table';
import { useQuery } from '../parts/route';

interface Entry {
  at: string;
  client: string;
  command: string;
  origin: string | null;
  outcome: string;
}

const PAGE = 50;

const cells = ({ at, client, command, origin, outcome }: Entry): string[] => [
  new Date(at).toLocaleString([], { dateStyle: 'short', timeStyle: 'medium' }),
  client,
  labelOf(command.replace(/^browser_/, '')),
  origin ?? '',
  outcome === 'ok' ? t('Done') : labelOf(outcome),
];

export function Audit() {
  const [search, [limit, setLimit]] = [useQuery('search'), useState(PAGE)];
  const matching = search.value
    .trim()
    .toLowerCase()
    .replace(/(?<=^\w+) (?=\w+$)/, '_');
  const trail = useLatest(
    useData(() => call<{ entries: Entry[] }>('person.audit', { matching, limit }), [matching, limit]),
  );
  return (
    <Card title={t('What has been done in this browser')}>
      <Field label={t('Search')} type="search" {...search} hint={t('An agent, an action, a site or an outcome.')} />
      <Loaded data={trail}>
        {({ entries }) => (
          <>
            {entries.length ? (
              <Table
                label={t('Audit trail')}
                headers={[t('When'), t('Who'), t('Action'), t('Site'), t('Outcome')]}
                rows={entries.map(cells)}
              />
            ) : (
              <p class="quiet">
                {matching
                  ? t('Nothing fits. Change the search.')
                  : t('Nothing yet. Each action of an agent, a routine or a monitor is listed here.')}
              </p>
            )}
            {entries.length === limit && (
              <Button onClick={() => setLimit(limit + 4 * PAGE)}>{t('Show older entries')}</Button>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
