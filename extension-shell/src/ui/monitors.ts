// The dashboard's monitors.

import { call } from './core';
import { button, byId, card, diff, folded, h, onSubmit, quiet, show, tag, time } from './elements';
import { plot } from './plot';

export interface Monitor {
  monitorId: string;
  url: string;
  label: string;
  status: string;
  health: string;
  intervalMinutes: number;
  lastRunAt: string | null;
  lastError: string | null;
  captureCount: number;
  changeCount: number;
  warning?: string;
  when?: Record<string, string | number>;
  keep?: string[];
  noise: { kind: string; pattern: string }[];
}

interface Snapshot {
  capturedAt: string;
  diff: string;
  error?: string;
  value?: number;
  isBaseline?: boolean;
}

const manage = <Result>(action: string, args: object) => call<Result>('monitor_page', { action, ...args });

interface Past {
  snapshots: Snapshot[];
  numbers: { capturedAt: string; value: number }[];
}

const histories = new Map<string, { count: number; past: Past }>();

async function historyOf({ monitorId, captureCount }: Monitor): Promise<Past> {
  const known = histories.get(monitorId);
  if (known?.count === captureCount) return known.past;
  const { snapshots } = await manage<Past>('results', { monitorId, limit: 50 });
  const hasNumber = snapshots.some(({ value }) => value !== undefined);
  const past = {
    snapshots,
    numbers: hasNumber ? (await manage<Past>('history', { monitorId, limit: 1 })).numbers : [],
  };
  histories.set(monitorId, { count: captureCount, past });
  return past;
}

function controls({ monitorId, status }: Monitor, title: string): HTMLElement[] {
  const order = (action: string, done: string) => async () => {
    await manage(action, { monitorId });
    return `${done} ${title}.`;
  };
  const check = async () => {
    const { snapshot } = await manage<{ snapshot: Snapshot }>('check', { monitorId });
    return snapshot.error ?? (snapshot.diff ? `${title} has changed.` : `${title} has not changed.`);
  };
  const remove = async () => (confirm(`Delete ${title} and its history?`) ? order('clear', 'Deleted')() : '');
  const isActive = status === 'active';
  return [
    button(`${monitorId}:check`, 'Check now', check),
    button(
      `${monitorId}:pause`,
      isActive ? 'Pause' : 'Resume',
      isActive ? order('pause', 'Paused') : order('resume', 'Resumed'),
    ),
    button(`${monitorId}:delete`, 'Delete', remove),
  ];
}

function noiseOf({ monitorId, noise, keep = [] }: Monitor): HTMLElement | false {
  const entry = ({ kind, pattern }: Monitor['noise'][number], at: number) => {
    const isKept = keep.includes(pattern);
    const toggle = async () => {
      await manage('update', {
        monitorId,
        keep: isKept ? keep.filter((other) => other !== pattern) : [...keep, pattern],
      });
      return isKept ? 'It counts as noise again.' : 'A change to it now counts.';
    };
    return h(
      'li',
      {},
      `${pattern} (${kind}) `,
      button(`${monitorId}:noise:${at}`, isKept ? 'Ignore again' : 'Watch this', toggle),
    );
  };
  return (
    noise.length > 0 &&
    folded(`${monitorId}:noise`, `Taken for noise (${noise.length})`, h('ul', {}, ...noise.map(entry)))
  );
}

function render({ monitor, snapshots, numbers }: Past & { monitor: Monitor }): HTMLElement {
  const title = monitor.label || monitor.url;
  const condition = Object.entries(monitor.when ?? {}).map(
    ([kind, value]) => ` · alerts when ${kind.replace(/[A-Z]/g, ' $&').toLowerCase()} ${value}`,
  );
  const entry = ({ capturedAt, diff: text, error, isBaseline }: Snapshot) =>
    h(
      'li',
      {},
      quiet(time(capturedAt), ' · ', error ?? (isBaseline ? 'baseline' : text ? 'changed' : 'no change')),
      text && diff(text),
    );
  return card(
    title,
    [tag(monitor.health), monitor.status !== 'active' && tag(monitor.status), ...controls(monitor, title)],
    quiet(
      h('a', { href: monitor.url, target: '_blank', rel: 'noreferrer' }, monitor.url),
      ` · every ${monitor.intervalMinutes} min`,
      ...condition,
      monitor.lastRunAt ? ` · checked ${time(monitor.lastRunAt)}` : ' · not checked yet',
    ),
    monitor.lastError && h('p', { className: 'error' }, monitor.lastError),
    monitor.warning && quiet(h('a', { href: 'welcome.html' }, 'Allow notifications'), ' to be notified.'),
    plot(numbers),
    folded(
      `${monitor.monitorId}:history`,
      `History (changes: ${monitor.changeCount})`,
      h('ul', {}, ...snapshots.map(entry)),
    ),
    noiseOf(monitor),
  );
}

export async function showMonitors(): Promise<void> {
  type Status = { monitors: Monitor[]; storage: { usedBytes: number; limitBytes: number } };
  const { monitors, storage } = await manage<Status>('status', {});
  const megabytes = (bytes: number) => (bytes / 2 ** 20).toLocaleString([], { maximumFractionDigits: 2 });
  byId('storage').textContent = `Storage: ${megabytes(storage.usedBytes)} of ${megabytes(storage.limitBytes)} MiB`;
  const items = await Promise.all(monitors.map(async (monitor) => ({ monitor, ...(await historyOf(monitor)) })));
  show('monitors', items, render, 'No page is being watched.');
}

export function setUpMonitorForm(): void {
  const form = byId<HTMLFormElement>('add-monitor');
  const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
  field('when').onchange = () => {
    field('value').disabled = !field('when').value;
  };
  onSubmit(form, async ({ when, value, notify, intervalMinutes, ...rest }) => {
    await manage('start', {
      ...rest,
      intervalMinutes: intervalMinutes || undefined,
      notify: !!notify,
      when: when ? { [when]: value } : undefined,
    });
    form.reset();
    field('value').disabled = true;
    return 'The page is being watched.';
  });
}
