// Between a schedule's timing and the ordinary choices that make it.

import { t } from '../../kit/i18n';
import { every } from '../parts/time';

export interface Timing {
  everyMinutes?: number;
  cron?: string;
}

export interface Choices {
  /** `own` stands for a cron line that these choices cannot make. */
  kind: 'weekdays' | 'daily' | 'weekly' | 'monthly' | 'interval' | 'own';
  time: string;
  /** Sunday is 0. */
  days: number[];
  dayOfMonth: string;
  minutes: string;
}

export const WEEK = [1, 2, 3, 4, 5, 6, 0];

export const dayName = (day: number): string => new Date(2023, 0, 1 + day).toLocaleDateString([], { weekday: 'long' });

export function choicesOf({ everyMinutes, cron = '0 9 * * 1-5' }: Timing): Choices {
  const usual: Choices = { kind: 'own', time: '09:00', days: [1], dayOfMonth: '1', minutes: '60' };
  if (everyMinutes) return { ...usual, kind: 'interval', minutes: `${everyMinutes}` };
  const [, minute, hour, date, days] =
    /^(\d+) (\d+) (\*|\d+) \* (\*|1-5|mon-fri|[0-6](?:,[0-6])*)$/i.exec(cron.trim()) ?? [];
  if (!days || (date !== '*' && (days !== '*' || Number(date) > 28))) return usual;
  const timed = { ...usual, time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` };
  if (days === '*')
    return date === '*' ? { ...timed, kind: 'daily' } : { ...timed, kind: 'monthly', dayOfMonth: `${Number(date)}` };
  return days.includes('-')
    ? { ...timed, kind: 'weekdays' }
    : { ...timed, kind: 'weekly', days: days.split(',').map(Number) };
}

export function timingOf({ kind, time, days, dayOfMonth, minutes }: Choices, own?: string): Timing {
  if (kind === 'own') return { cron: own };
  if (kind === 'interval') return { everyMinutes: Math.max(Number(minutes), 0.5) };
  if (kind === 'weekly' && !days.length) throw new Error(t('Tick at least one day.'));
  if (!time) throw new Error(t('Give the time of day.'));
  const [hour, minute] = time.split(':').map(Number);
  const dates = { daily: '* * *', weekdays: '* * 1-5', weekly: `* * ${days.toSorted()}`, monthly: `${dayOfMonth} * *` };
  return { cron: `${minute} ${hour} ${dates[kind]}` };
}

export function describeTiming(timing: Timing): string {
  const { kind, time, days, dayOfMonth, minutes } = choicesOf(timing);
  const at = new Date(`2023-01-01T${time}`).toLocaleTimeString([], { timeStyle: 'short' });
  const names = new Intl.ListFormat().format(WEEK.filter((day) => days.includes(day)).map(dayName));
  return {
    interval: every(Number(minutes)),
    daily: t('Every day at $1', at),
    weekdays: t('Weekdays at $1', at),
    weekly: t('Every $1 at $2', names, at),
    monthly: t('On day $1 of each month at $2', dayOfMonth, at),
    own: t('At times of its own'),
  }[kind];
}
