// Starts one of the three jobs on a page that is not open yet.

import { useState } from 'preact/hooks';
import { Button, Field, Form } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { startCollecting, startRecording, startWatching } from '../../pointing';

export function StartButton({ job, look }: { job: 'watch' | 'record' | 'collect'; look?: 'primary' }) {
  const [address, setAddress] = useState<string>();
  const [title, hint, start] = (
    {
      watch: [t('Watch a page'), t('The page opens, and you point at what to watch.'), startWatching],
      record: [t('Record a task'), t('The page opens, and you do the task once.'), startRecording],
      collect: [t('Collect data'), t('The page opens, and you point at one item of its list.'), startCollecting],
    } as const
  )[job];
  const open = async () => {
    await start(address ?? '');
    setAddress(undefined);
  };
  return (
    <>
      <Button look={look} onClick={() => setAddress('')}>
        {title}
      </Button>
      {address !== undefined && (
        <Dialog title={title} onClose={() => setAddress(undefined)}>
          <Form submit={t('Open the page')} onSubmit={open}>
            <Field label={t('Page address')} value={address} onChange={setAddress} hint={hint} required />
          </Form>
        </Dialog>
      )}
    </>
  );
}
