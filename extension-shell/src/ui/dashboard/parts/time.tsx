// Times and intervals in the browser's language.

import { t } from '../../kit/i18n';

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['week', 10_080],
  ['day', 1440],
  ['hour', 60],
  ['minute', 1],
];

const relative = new Intl.RelativeTimeFormat();
const absolute = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'short' });

export const dateAndTime = (iso: string): string => absolute.format(new Date(iso));

export function Ago({ at }: { at: string }) {
  const minutes = (Date.parse(at) - Date.now()) / 60_000;
  const [unit, size] = UNITS.slice(1).find(([, size]) => Math.abs(minutes) >= size) ?? [];
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {unit && size ? relative.format(Math.trunc(minutes / size), unit) : t('just now')}
    </time>
  );
}

export function every(minutes: number): string {
  const [unit, size] = UNITS.find(([, size]) => minutes % size === 0) ?? ['second', 1 / 60];
  const once: Record<string, string> = {
    week: t('Every week'),
    day: t('Every day'),
    hour: t('Every hour'),
    minute: t('Every minute'),
  };
  const count = Math.round(minutes / size);
  return count === 1
    ? once[unit]
    : t('Every $1', count.toLocaleString([], { style: 'unit', unit, unitDisplay: 'long' }));
}

export const intervals = (...minutes: number[]): [string, string][] => minutes.map((one) => [`${one}`, every(one)]);
