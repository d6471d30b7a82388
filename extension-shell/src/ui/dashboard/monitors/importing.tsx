// Starting many monitors from a list or from another tool's export.

import { useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { Button, Field, FileButton, Form, Preset, useValues } from '../../kit/controls';
import { toBase64 } from '../../kit/files';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { plainly } from '../../kit/plain';
import { intervalChoice } from './form';

interface Imported {
  imported: { url: string; notes: string[] }[];
  skipped: { url: string; reason: string }[];
}

function Report({ imported, skipped }: Imported) {
  const remarks = [
    ...skipped.map(({ url, reason }) => t('Left out $1: $2', url, plainly(reason))),
    ...imported.flatMap(({ url, notes }) => notes.map((note) => `${url}: ${plainly(note)}`)),
  ];
  return (
    <div class="stack" role="status">
      <p>{t('Imported: $1. Each page is read for the first time within minutes.', imported.length)}</p>
      {remarks.length > 0 && (
        <ul class="points">
          {remarks.map((remark) => (
            <li>{remark}</li>
          ))}
        </ul>
      )}
    </div>
  );
}

function ImportForm({ onDone }: { onDone: (report: Imported) => void }) {
  const { values, set, bind } = useValues({ text: '', minutes: '60', file: undefined as File | undefined });
  const send = async () => {
    const file = values.file ? { base64: await toBase64(values.file) } : { text: values.text };
    onDone(await call<Imported>('import_monitors', { file, intervalMinutes: Number(values.minutes) }));
  };
  return (
    <Form submit={t('Import them')} onSubmit={send}>
      {!values.file && <Field label={t('Addresses, one on each line')} rows={5} {...bind('text')} required />}
      <div class="row">
        <FileButton accept=".txt,.csv,.xlsx,.ods,.json,.zip" onFile={(file) => set({ file })}>
          {t('Choose a file')}
        </FileButton>
        <p class="quiet grow">
          {values.file?.name ?? t("A spreadsheet, Distill's export or changedetection.io's backup")}
        </p>
      </div>
      <Preset {...intervalChoice()} {...bind('minutes')} />
    </Form>
  );
}

export function ImportButton() {
  const [state, setState] = useState<Imported | 'asking'>();
  return (
    <>
      <Button onClick={() => setState('asking')}>{t('Import')}</Button>
      {state && (
        <Dialog title={t('Import monitors')} onClose={() => setState(undefined)}>
          {state === 'asking' ? <ImportForm onDone={setState} /> : <Report {...state} />}
        </Dialog>
      )}
    </>
  );
}
