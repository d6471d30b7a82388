// What can be done to several monitors at once.

import { useState } from 'preact/hooks';
import { Button, Choice, Field, Form, Preset, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { toast } from '../../kit/toast';
import { remove } from '../parts/deleting';
import { intervalChoice } from './form';
import { type Monitor, manage, titleOf } from './monitor';

/** One that fails does not keep the others from it. */
async function forEach(monitors: Monitor[], action: string, argsOf: (monitor: Monitor) => object = () => ({})) {
  const failures: string[] = [];
  for (const [done, monitor] of monitors.entries()) {
    if (monitors.length > 10 || action === 'check') toast(t('Working on $1 of $2…', done + 1, monitors.length));
    await manage(action, monitor.monitorId, argsOf(monitor)).catch((error) =>
      failures.push(`${titleOf(monitor)}: ${error.message}`),
    );
  }
  if (failures.length) throw new Error(t('It failed for $1 of $2. $3', failures.length, monitors.length, failures[0]));
  toast(t('Done for $1 of $2.', monitors.length, monitors.length));
}

function ChangeForm({ monitors, onClose }: { monitors: Monitor[]; onClose: () => void }) {
  const { values, bind } = useValues({ what: 'tag', tag: '', minutes: '60' });
  const argsOf = ({ tags = [] }: Monitor) =>
    ({
      tag: { tags: [...tags, values.tag] },
      untag: { tags: tags.filter((tag) => tag !== values.tag.trim()) },
    })[values.what] ?? { intervalMinutes: Number(values.minutes) };
  return (
    <Dialog title={t('Change the selected monitors')} onClose={onClose}>
      <Form submit={t('Apply')} onSubmit={() => forEach(monitors, 'update', argsOf).then(onClose)}>
        <Choice
          label={t('Change')}
          {...bind('what')}
          options={[
            ['tag', t('Add a tag')],
            ['untag', t('Remove a tag')],
            ['interval', t('How often they are checked')],
          ]}
        />
        {values.what === 'interval' ? (
          <Preset {...intervalChoice()} {...bind('minutes')} />
        ) : (
          <Field label={t('Tag')} {...bind('tag')} required />
        )}
      </Form>
    </Dialog>
  );
}

export function BulkActions({ monitors }: { monitors: Monitor[] }) {
  const [isChanging, setChanging] = useState(false);
  const ids = monitors.map(({ monitorId }) => monitorId);
  return (
    <div class="row">
      <Button look="small" onClick={() => forEach(monitors, 'check')}>
        {t('Check now')}
      </Button>
      <Button look="small" onClick={() => forEach(monitors, 'pause')}>
        {t('Pause')}
      </Button>
      <Button look="small" onClick={() => forEach(monitors, 'resume')}>
        {t('Resume')}
      </Button>
      <Button look="small" onClick={() => setChanging(true)}>
        {t('Tag or change')}
      </Button>
      <Button look="small" onClick={() => remove('monitor', ids, t('Monitors deleted: $1.', ids.length))}>
        {t('Delete')}
      </Button>
      {isChanging && <ChangeForm monitors={monitors} onClose={() => setChanging(false)} />}
    </div>
  );
}
