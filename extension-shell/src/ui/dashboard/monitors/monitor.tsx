// A monitor as the core describes it, and its state in words.

import { call } from '../../kit/call';
import { t } from '../../kit/i18n';
import { Tag, type Tone } from '../../kit/layout';
import { bare } from '../parts/heading';

export interface Monitor {
  monitorId: string;
  url: string;
  label: string;
  tags?: string[];
  status: 'active' | 'paused' | 'stopped';
  health: 'ok' | 'login_required' | 'missing' | 'error';
  intervalMinutes: number;
  hours?: string;
  selector?: string;
  jsonPath?: string;
  ignore?: string[];
  keep?: string[];
  picture?: boolean;
  notify: boolean;
  channels?: string[];
  routine?: string;
  onAlert?: string;
  when?: Record<string, unknown>;
  waiting?: boolean;
  lastRunAt: string | null;
  lastChangeAt?: string | null;
  nextRunAt: string | null;
  lastError: string | null;
  captureCount: number;
  changeCount: number;
  value: number | null;
  follows?: { currency: string | null; shown: string };
  /** Notifications are not allowed yet. */
  warning?: string;
  noise: { kind: string; pattern: string }[];
  lastSnapshot?: string;
}

export const manage = <Result,>(action: string, monitorId: string, args: object = {}): Promise<Result> =>
  call<Result>('monitor_page', { action, monitorId, ...args });

export const titleOf = ({ label, url }: Monitor): string => label || bare(url);

export function amount(value: number, { follows }: Monitor): string {
  const digits = {
    minimumFractionDigits:
      follows?.currency && (follows.shown.match(/[.,]\d\d(?!\d)/) || !Number.isInteger(value)) ? 2 : 0,
    maximumFractionDigits: 8,
  };
  const [number, currency] = [value.toLocaleString([], digits), follows?.currency ?? ''];
  return currency && follows?.shown.startsWith(currency) && !/\p{L}$/u.test(currency)
    ? currency + number
    : `${number} ${currency}`.trim();
}

export const needsAttention = ({ status, health }: Monitor): boolean => status === 'active' && health !== 'ok';

function stateOf({ status, health, waiting, lastRunAt }: Monitor): [Tone, string] {
  if (status !== 'active') return ['plain', t('Paused')];
  if (health === 'login_required') return ['bad', t('Logged out')];
  if (health === 'missing') return ['bad', t('Part not found')];
  if (health === 'error') return ['bad', t('Cannot be read')];
  if (!lastRunAt) return ['plain', t('Not checked yet')];
  return ['good', waiting ? t('Waiting for it') : t('Watching')];
}

export function State({ monitor }: { monitor: Monitor }) {
  const [tone, text] = stateOf(monitor);
  return <Tag tone={tone}>{text}</Tag>;
}

export function describeWhen(monitor: Monitor): string {
  const [kind, value] = Object.entries(monitor.when ?? {})[0] ?? [''];
  const words: Record<string, () => string> = {
    below: () => t('It falls below $1', amount(value as number, monitor)),
    above: () => t('It rises above $1', amount(value as number, monitor)),
    contains: () => t('It says “$1”', value as string),
    absent: () => t('It stops saying “$1”', value as string),
    changedByPercent: () => t('It changes by $1%', value as number),
    unchangedForMinutes: () => t('Nothing changes for $1 minutes', value as number),
    inStock: () => t('It is back in stock'),
    newItems: () => t('There is a new item'),
    holds: () => t('Its own condition is met'),
  };
  return words[kind]?.() ?? t('Anything changes');
}
