// A routine's earlier versions, and its exports.

import { useState } from 'preact/hooks';
import { call, type Data, useData } from '../../kit/call';
import { Button, Choice, Form } from '../../kit/controls';
import { download } from '../../kit/files';
import { t } from '../../kit/i18n';
import { Dialog, Empty, Loaded, Note } from '../../kit/layout';
import { plainly } from '../../kit/plain';
import type { Routine } from '../../kit/routine';
import { describeStep } from '../../kit/steps';
import { toast } from '../../kit/toast';
import { dateAndTime } from '../parts/time';
import { allSteps, labelled } from './edits';

interface Version {
  versionId: string;
  replacedAt: string;
  steps: number;
}

export const useVersions = (name: string): Data<Version[]> =>
  useData(async () => (await call<{ versions: Version[] }>('list_routine_versions', { name })).versions, [name], 0);

function Earlier({
  name,
  version: { versionId, replacedAt },
  onClose,
}: {
  name: string;
  version: Version;
  onClose: () => void;
}) {
  const routine = useData(() => call<Routine>('get_routine', { name, versionId }), [], 0);
  const restore = async () => {
    await call('restore_routine', { name, versionId });
    toast(t('The routine is as it was then. The version that it replaced is listed here.'));
    onClose();
  };
  return (
    <Dialog title={t('As it was until $1', dateAndTime(replacedAt))} onClose={onClose}>
      <Form submit={t('Go back to this version')} onSubmit={restore}>
        <Loaded data={routine}>
          {({ steps, params }) => (
            <ol class="points">
              {allSteps(steps).map((step) => (
                <li>{describeStep(labelled(step, params))}</li>
              ))}
            </ol>
          )}
        </Loaded>
      </Form>
    </Dialog>
  );
}

export function Versions({ name }: { name: string }) {
  const [versions, [open, setOpen]] = [useVersions(name), useState<Version>()];
  const row = (version: Version) => (
    <li key={version.versionId} class="entry">
      <div class="name">
        <strong>{t('Until $1', dateAndTime(version.replacedAt))}</strong>
        <p class="quiet">{t('Steps: $1', version.steps)}</p>
      </div>
      <Button look="small" onClick={() => setOpen(version)}>
        {t('Look at it')}
      </Button>
    </li>
  );
  return (
    <Loaded data={versions}>
      {(all) => (
        <>
          {all.length ? (
            <ol class="card list plain-list">{all.map(row)}</ol>
          ) : (
            <Empty title={t('No earlier version')}>
              <p>{t('Each time that you save a change, the routine as it was is kept here.')}</p>
            </Empty>
          )}
          {open && <Earlier name={name} version={open} onClose={() => setOpen(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

export function ExportForm({ name, onClose }: { name: string; onClose: () => void }) {
  const [[format, setFormat], [warnings, setWarnings]] = [useState('json'), useState<string[]>([])];
  const formats: [string, string][] = [
    ['json', t('tabroost, to import elsewhere')],
    ['chrome-recorder', t("Chrome's Recorder")],
    ['playwright', t('Playwright, as a script')],
    ['skill', t('An AI agent, as a skill')],
  ];
  const keep = async () => {
    const exported = await call<{ content: string; warnings?: string[] }>('export_routine', { name, format });
    const ending = { playwright: 'mjs', skill: 'SKILL.md', 'chrome-recorder': 'recorder.json' }[format] ?? 'json';
    download(`${name}.${ending}`, exported.content, 'application/octet-stream');
    if (exported.warnings?.length) setWarnings(exported.warnings);
    else onClose();
  };
  return (
    <Dialog title={t('Export the routine')} onClose={onClose}>
      <Form submit={t('Download')} onSubmit={keep}>
        <Choice label={t('For')} value={format} onChange={setFormat} options={formats} />
        {warnings.map((warning) => (
          <Note key={warning} tone="warn">
            <p>{plainly(warning)}</p>
          </Note>
        ))}
      </Form>
    </Dialog>
  );
}
