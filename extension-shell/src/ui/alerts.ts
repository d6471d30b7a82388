// The dashboard's alerts.

import { call } from './core';
import { button, card, diff, h, quiet, show, time } from './elements';

interface Delivery {
  status: string;
  error: string | null;
}

export interface Alert {
  id: string;
  monitorId: string;
  label: string;
  url: string;
  capturedAt: string;
  reason: string;
  diff: string;
  read: boolean;
  routine?: string;
  webhook?: Delivery;
  channels?: (Delivery & { name: string })[];
}

async function markRead(): Promise<string> {
  await call('list_alerts', { markRead: true, limit: 500 });
  return 'All alerts are read.';
}

function render(alert: Alert | 'unread'): HTMLElement {
  if (alert === 'unread') return h('p', {}, button('alerts:read', 'Mark all as read', markRead));
  const { webhook, channels = [], routine } = alert;
  const element = card(
    alert.label || alert.url,
    [quiet(time(alert.capturedAt))],
    h('p', {}, alert.reason),
    alert.diff && diff(alert.diff),
    webhook && quiet(`Webhook ${webhook.status}. ${webhook.error ?? ''}`),
    ...channels.map(({ name, status, error }) => quiet(`To ${name}: ${status}. ${error ?? ''}`)),
    routine && quiet(`Routine ${routine}.`),
  );
  element.classList.toggle('unread', !alert.read);
  return element;
}

export async function showAlerts(): Promise<void> {
  const { alerts } = await call<{ alerts: Alert[] }>('list_alerts');
  const unread = alerts.some(({ read }) => !read) ? (['unread'] as const) : [];
  show('alerts', [...unread, ...alerts.reverse()], render, 'Nothing has happened yet.');
}
