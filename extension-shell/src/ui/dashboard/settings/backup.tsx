// Saving all that the person has set up to a file, and bringing it back.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { Button, FileButton, Tick } from '../../kit/controls';
import { download } from '../../kit/files';
import { t } from '../../kit/i18n';
import { Card, Note, type Tone } from '../../kit/layout';
import { plainly } from '../../kit/plain';

interface Taken {
  backup: { documents: object };
  warnings?: string[];
  leftOut: { key: string; reason: string }[];
}

interface Restored {
  restored: string[];
  kept: string[];
  keptSiteRules: boolean;
  lacksSentRows: boolean;
}

type Remark = [Tone, string];

function tally(keys: string[]): string {
  const kinds = {
    routine: t('Routines'),
    monitor: t('Monitors'),
    schedule: t('Schedules'),
    channel: t('Places for alerts'),
    script: t('Scripts'),
    settings: t('Settings'),
  };
  const counts = Object.entries(kinds).map(
    ([kind, title]) => [title, keys.filter((key) => key.startsWith(`${kind}/`)).length] as const,
  );
  return counts.flatMap(([title, count]) => (count ? [`${title}: ${count}`] : [])).join(', ') || t('nothing');
}

async function backUp(): Promise<Remark[]> {
  const { backup, warnings = [], leftOut } = await call<Taken>('person.backup');
  download(
    `tabroost backup ${new Date().toLocaleDateString('sv')}.json`,
    JSON.stringify(backup, null, 2),
    'application/json',
  );
  const cautions = [...warnings, ...leftOut.map(({ key, reason }) => t('Left out $1: $2', key, reason))];
  return [
    ['good', t('The backup is in your downloads. $1.', tally(Object.keys(backup.documents)))],
    ...cautions.map((text): Remark => ['warn', plainly(text)]),
  ];
}

async function restore(file: File, replace: boolean): Promise<Remark[]> {
  const backup = await new Response(file).json().catch(() => null);
  if (!backup?.documents)
    throw new Error(t('$1 is no backup of tabroost, or is damaged. Choose a file that was made here.', file.name));
  const { restored, kept, keptSiteRules, lacksSentRows } = await call<Restored>('person.restore', { backup, replace });
  const cautions = [
    kept.length > 0 && t('Kept as they are, since they exist here too. $1.', tally(kept)),
    keptSiteRules && t('This browser has other site rules, and keeps them.'),
    lacksSentRows &&
      t(
        "The backup's record of sent rows was left out, as this browser has its own. A list that was sent from there would be sent again from here.",
      ),
  ];
  return [
    ['good', t('Restored. $1.', tally(restored))],
    ...cautions.flatMap((text): Remark[] => (text ? [['warn', text]] : [])),
  ];
}

export function Backup() {
  const [[replace, setReplace], [remarks, setRemarks]] = [useState(false), useState<Remark[]>([])];
  return (
    <>
      <Card title={t('Back up')}>
        <p>
          {t(
            'One file holds your routines, monitors, schedules, places for alerts and site rules. It has no stored secrets, and no history of changes. Keep it private: it has the addresses of your chats.',
          )}
        </p>
        <div>
          <Button look="primary" onClick={() => backUp().then(setRemarks)}>
            {t('Download a backup')}
          </Button>
        </div>
      </Card>
      <Card title={t('Restore')}>
        <p>{t('What a backup holds is added to what is here. Nothing is deleted.')}</p>
        <Tick label={t('Replace what has the same name')} value={replace} onChange={setReplace} />
        <div>
          <FileButton accept=".json" onFile={(file) => restore(file, replace).then(setRemarks)}>
            {t('Choose a backup')}
          </FileButton>
        </div>
      </Card>
      <div class="stack" role="status">
        {remarks.map(([tone, text]) => (
          <Note key={text} tone={tone}>
            <p>{text}</p>
          </Note>
        ))}
      </div>
    </>
  );
}
