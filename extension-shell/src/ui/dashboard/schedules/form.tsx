// Making or changing a schedule.

import { call, useData, useLatest } from '../../kit/call';
import { Button, Choice, Field, Form, Preset, Tick, useValues } from '../../kit/controls';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';
import { toast } from '../../kit/toast';
import { ChannelChoice, toggled } from '../parts/channels';
import { intervals } from '../parts/time';
import type { Listed } from '../routines/list';
import { type Given, ValueFields } from '../routines/value-fields';
import { type Choices, choicesOf, dayName, type Timing, timingOf, WEEK } from './timing';

export interface Schedule extends Timing {
  scheduleId: string;
  name: string;
  params: Given;
  channels?: string[];
  nextRunAt: string;
  /** Set if it runs rows. */
  send?: string;
}

const asTime = (iso: string) =>
  new Date(iso).toLocaleString([], {
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    hour: 'numeric',
    minute: '2-digit',
  });

/** `first` is the next time of a schedule that exists. */
export function ComingTimes({ timing, first }: { timing: () => Timing; first?: string }) {
  let key = '';
  try {
    key = JSON.stringify(timing());
  } catch {
    // The load below says why.
  }
  const times = useLatest(
    useData(async () => call<string[]>('person.comingTimes', { timing: timing(), from: first }), [key, first], 0),
  );
  const shown = [...(first ? [first] : []), ...(times.value ?? [])].slice(0, 3);
  return <p class="quiet">{times.error ? times.error.message : t('Next: $1', shown.map(asTime).join(' · '))}</p>;
}

interface Props {
  routines: Listed[];
  schedule?: Schedule;
  onClose: () => void;
}

export function ScheduleForm({ routines, schedule, onClose }: Props) {
  const { values, set, bind } = useValues({
    ...choicesOf(schedule ?? {}),
    name: schedule?.name ?? routines[0].name,
    params: schedule?.params ?? {},
    channels: schedule?.channels ?? [],
  });
  const { kind, name, channels } = values;
  // A schedule's rows give its values.
  const params = schedule?.send ? [] : (routines.find((routine) => routine.name === name)?.params ?? []);
  const given: Given = schedule?.send
    ? values.params
    : Object.fromEntries(params.map((param) => [param.name, values.params[param.name] ?? param.default ?? '']));
  const timing = () => timingOf(values, schedule?.cron);
  const save = async () => {
    if (params.some((param) => param.secret && !given[param.name]))
      throw new Error(t('Choose a stored secret for each secret value. Nobody is there to type one.'));
    const order = { name, ...timing(), params: given, channels };
    await (schedule
      ? call('person.changeSchedule', { id: schedule.scheduleId, order })
      : call('schedule_routine', order));
    toast(t('The schedule is saved. It runs while the browser is open.'));
    onClose();
  };
  const kinds: [Choices['kind'], string][] = [
    ['weekdays', t('On weekdays')],
    ['daily', t('Every day')],
    ['weekly', t('On certain days')],
    ['monthly', t('Once a month')],
    ['interval', t('At an interval')],
  ];
  if (schedule && choicesOf(schedule).kind === 'own') kinds.push(['own', t('At times of its own')]);
  return (
    <Dialog title={schedule ? t('Change the schedule') : t('New schedule')} onClose={onClose}>
      <Form submit={t('Save')} onSubmit={save} beside={<Button onClick={onClose}>{t('Cancel')}</Button>}>
        {!schedule && (
          <Choice
            label={t('Routine')}
            value={name}
            onChange={(name) => set({ name, params: {} })}
            options={routines.map(({ name }) => [name, name])}
          />
        )}
        <div class="fields">
          <Choice label={t('When')} {...bind('kind')} options={kinds} />
          {kind === 'monthly' && (
            <Choice
              label={t('On day')}
              {...bind('dayOfMonth')}
              options={Array.from({ length: 28 }, (_, at) => [`${at + 1}`, `${at + 1}`])}
            />
          )}
          {kind === 'interval' ? (
            <Preset
              label={t('Interval')}
              {...bind('minutes')}
              options={intervals(5, 15, 30, 60, 240)}
              other={t('Minutes between runs')}
              type="number"
            />
          ) : (
            kind !== 'own' && <Field label={t('At')} type="time" {...bind('time')} required />
          )}
        </div>
        {kind === 'weekly' && (
          <fieldset>
            <legend>{t('Days')}</legend>
            <div class="row">
              {WEEK.map((day) => (
                <Tick
                  key={day}
                  label={dayName(day)}
                  value={values.days.includes(day)}
                  onChange={(is) => set({ days: toggled(values.days, day, is) })}
                />
              ))}
            </div>
          </fieldset>
        )}
        <ComingTimes timing={timing} />
        <ValueFields params={params} value={given} onChange={(params) => set({ params })} isUnattended />
        <ChannelChoice {...bind('channels')} />
      </Form>
    </Dialog>
  );
}
