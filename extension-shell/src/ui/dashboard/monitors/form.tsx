// Editing a monitor. Its parts are chosen by pointing.

import { call, useData } from '../../kit/call';
import { Button, Choice, Field, Form, Preset, Tick, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { toast } from '../../kit/toast';
import { pointAt } from '../../pointing';
import { ChannelChoice } from '../parts/channels';
import { intervals } from '../parts/time';
import { type Monitor, manage } from './monitor';

export const intervalChoice = () => ({
  label: t('Check'),
  options: intervals(5, 15, 30, 60, 360, 1440, 10_080),
  other: t('Minutes between checks'),
  type: 'number' as const,
});

const NUMBERS = ['below', 'above', 'changedByPercent', 'unchangedForMinutes'];
const TEXTS = ['contains', 'absent'];

function valuesOf(monitor: Monitor) {
  const {
    label,
    url,
    tags = [],
    hours = '',
    selector = '',
    ignore = [],
    channels = [],
    routine = '',
    onAlert = '',
  } = monitor;
  const [kind, limit] = Object.entries(monitor.when ?? {})[0] ?? ['', ''];
  return {
    ...{ label, url, hours, selector, ignore, channels, routine, onAlert, kind },
    tags: tags.join(', '),
    minutes: `${monitor.intervalMinutes}`,
    limit: [...NUMBERS, ...TEXTS].includes(kind) ? `${limit}` : '',
    picture: !!monitor.picture,
    notify: monitor.notify,
    /** What the parts that were picked just now say, by their selectors. */
    texts: {} as Record<string, string>,
  };
}

function whenOf(kind: string, limit: string): object | undefined {
  if (kind === 'holds') return undefined;
  return kind ? { [kind]: NUMBERS.includes(kind) ? Number(limit) : TEXTS.includes(kind) ? limit : true } : {};
}

type Values = ReturnType<typeof valuesOf>;

function Places({ values, set }: { values: Values; set: (change: Partial<Values>) => void }) {
  const { url, selector, ignore, texts } = values;
  const point = async (purpose: 'region' | 'ignore') => {
    const picked = await pointAt({ url }, purpose);
    if (!picked) return;
    const change =
      purpose === 'region' ? { selector: picked.selector } : { ignore: [...new Set([...ignore, picked.selector])] };
    set({ ...change, texts: { ...texts, [picked.selector]: picked.text } });
  };
  const named = (part: string, otherwise: string) => (
    <span class="grow line" title={part}>
      {texts[part] ? `“${texts[part]}”` : otherwise}
    </span>
  );
  return (
    <fieldset class="stack">
      <legend>{t('What is watched')}</legend>
      <div class="row">
        {named(selector, selector ? t('A part of the page') : t('The whole page'))}
        <Button look="small" onClick={() => point('region')}>
          {t('Point at a part')}
        </Button>
        {selector && (
          <Button look="small" onClick={() => set({ selector: '' })}>
            {t('Watch all of it')}
          </Button>
        )}
      </div>
      {ignore.map((part, at) => (
        <div class="row" key={part}>
          <span class="quiet">{t('Ignored:')}</span>
          {named(part, t('Part $1', at + 1))}
          <Button look="small" onClick={() => set({ ignore: ignore.filter((other) => other !== part) })}>
            {t('Stop ignoring')}
          </Button>
        </div>
      ))}
      <div>
        <Button look="small" onClick={() => point('ignore')}>
          {t('Point at a part to ignore')}
        </Button>
      </div>
    </fieldset>
  );
}

export function MonitorForm({ monitor, onClose }: { monitor: Monitor; onClose: () => void }) {
  const { values, set, bind } = useValues(valuesOf(monitor));
  const names = useData(() => call<{ routines: { name: string }[] }>('list_routines'), [], 0).value?.routines ?? [];
  const routines = [['', t('None')], ...names.map(({ name }) => [name, name])] as [string, string][];
  const kinds: [string, string][] = [
    ['', t('Anything changes')],
    ['below', t('The number falls below')],
    ['above', t('The number rises above')],
    ['changedByPercent', t('It changes by a percentage')],
    ['inStock', t('It is back in stock')],
    ['newItems', t('There is a new item')],
    ['contains', t('It says')],
    ['absent', t('It stops saying')],
    ['unchangedForMinutes', t('Nothing changes for some minutes')],
  ];
  if (monitor.when?.holds) kinds.push(['holds', t('Its own condition is met')]);
  const save = async () => {
    const { kind, limit, tags, minutes, texts: _, ...same } = values;
    const change = { ...same, tags: tags.split(','), intervalMinutes: Number(minutes), when: whenOf(kind, limit) };
    await manage('update', monitor.monitorId, change);
    toast(t('The monitor is saved.'));
    onClose();
  };
  return (
    <Dialog title={t('Edit the monitor')} onClose={onClose}>
      <Form submit={t('Save')} onSubmit={save} beside={<Button onClick={onClose}>{t('Cancel')}</Button>}>
        <div class="fields">
          <Field label={t('Name')} {...bind('label')} />
          <Field label={t('Tags')} {...bind('tags')} placeholder={t('shop, work')} />
        </div>
        <Field label={t('Page address')} {...bind('url')} required />
        {!monitor.jsonPath && <Places values={values} set={set} />}
        <div class="fields">
          <Choice label={t('Alert me when')} {...bind('kind')} options={kinds} />
          {NUMBERS.includes(values.kind) && <Field label={t('Number')} type="number" {...bind('limit')} required />}
          {TEXTS.includes(values.kind) && <Field label={t('Text')} {...bind('limit')} required />}
        </div>
        <div class="fields">
          <Preset {...intervalChoice()} {...bind('minutes')} />
          <Preset
            label={t('During')}
            {...bind('hours')}
            options={[
              ['', t('All hours')],
              ['7:00-22:00', t('The day, 7:00 to 22:00')],
              ['mon-fri 9:00-17:00', t('Weekdays, 9:00 to 17:00')],
            ]}
            other={t('Days and hours')}
            hint={t('Such as: mon-fri 8:00-12:00')}
          />
        </div>
        <ChannelChoice {...bind('channels')} />
        <Tick label={t('Show alerts on my desktop')} {...bind('notify')} />
        <details>
          <summary>{t('More')}</summary>
          <div class="stack">
            <Tick label={t('Also compare how it looks')} {...bind('picture')} />
            <div class="fields">
              <Choice label={t('Routine to run before each check')} {...bind('routine')} options={routines} />
              <Choice label={t('Routine to run on each alert')} {...bind('onAlert')} options={routines} />
            </div>
          </div>
        </details>
      </Form>
    </Dialog>
  );
}
