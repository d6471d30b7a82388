// What the side panel has been asked to do. It waits in session storage, as the panel may not be open yet.

import { t } from '../kit/i18n';

export type Flow = 'watch' | 'record' | 'collect';

export interface Task {
  flow: Flow;
  tabId: number;
  /** For a routine that is recorded again from one of its steps. */
  from?: { name: string; step: number };
}

export const flowNames = (): Record<Flow, string> => ({
  watch: t('Watch this page'),
  record: t('Record a task'),
  collect: t('Collect data'),
});

export const taskKey = (windowId: number) => `panel:${windowId}`;

/** Chrome allows this only straight after a click, so the task may still be on its way. */
export async function openPanel(windowId: number, task: Task | (() => Promise<Task>)): Promise<void> {
  const opened = chrome.sidePanel.open({ windowId });
  await chrome.storage.session.set({ [taskKey(windowId)]: typeof task === 'function' ? await task() : task });
  await opened;
}

/** Chrome keeps extensions out of its own pages and its store. */
export const isUsable = (tab?: chrome.tabs.Tab): tab is chrome.tabs.Tab & { id: number; url: string } =>
  /^https?:\/\/(?!chromewebstore\.google\.com\/|chrome\.google\.com\/webstore)/.test(tab?.url ?? '');

export const activeTab = async () => (await chrome.tabs.query({ active: true, currentWindow: true }))[0];

export async function bringToFront(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}

export const openDashboard = async (route = ''): Promise<void> => {
  const page = chrome.runtime.getURL('ui/dashboard.html');
  const contexts = await chrome.runtime.getContexts({ contextTypes: ['TAB'] });
  const open = contexts.find(({ documentUrl }) => documentUrl?.startsWith(page));
  if (!open) return void (await chrome.tabs.create({ url: page + route }));
  if (route) await chrome.tabs.update(open.tabId, { url: page + route });
  await bringToFront(open.tabId);
};
