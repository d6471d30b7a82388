// What the popup and the onboarding page both show.

import { call } from './core';
import { byId, onSubmit, showError } from './elements';

export interface Status {
  hostConnected: boolean;
  stopped: boolean;
  profileName: string | null;
  clients: { title: string; connected: boolean }[];
  tabs: { tabId: number; title: string; url: string; users: string[] }[];
}

const REFRESH_MS = 1000;

/** Calls `show` now, after each request of the person's, and every second while the page is in sight. */
export function followStatus(show: (status: Status) => Promise<void>): void {
  const form = onSubmit(byId<HTMLFormElement>('profile'), async ({ name }) => {
    await call('person.nameProfile', { name });
    return 'Saved.';
  });
  // One at a time, so that an older state cannot be shown after a newer one.
  let shown = Promise.resolve();
  const refresh = () => {
    shown = shown
      .then(() => call<Status>('person.status'))
      .then((status) => {
        (form.querySelector('input') as HTMLInputElement).defaultValue = status.profileName ?? '';
        return show(status);
      })
      .catch(showError);
  };
  refresh();
  addEventListener('stale', refresh);
  setInterval(() => document.hidden || refresh(), REFRESH_MS);
}

export const optionalPermissions = () =>
  (chrome.runtime.getManifest().optional_permissions ?? []) as chrome.runtime.ManifestPermission[];

export async function missingPermissions(): Promise<string[]> {
  const { permissions = [] } = await chrome.permissions.getAll();
  return optionalPermissions().filter((name: string) => !(permissions as string[]).includes(name));
}

export function showTag(id: string, text: string, className: string): void {
  const element = byId(id);
  // A screen reader would say it again.
  if (element.textContent !== text) Object.assign(element, { textContent: text, className: `tag ${className}` });
}
