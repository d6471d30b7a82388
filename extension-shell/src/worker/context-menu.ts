// What a right-click on a page offers.

import { type Flow, flowNames, openPanel } from '../ui/panel/task';

export function offerFlows(): void {
  // Chrome keeps the items from one run of the worker to the next.
  chrome.runtime.onInstalled.addListener(async () => {
    await chrome.contextMenus.removeAll();
    for (const [id, title] of Object.entries(flowNames())) {
      chrome.contextMenus.create({
        id,
        title,
        contexts: ['page', 'frame', 'selection', 'link', 'image'],
        documentUrlPatterns: ['http://*/*', 'https://*/*'],
      });
    }
  });
  chrome.contextMenus.onClicked.addListener(({ menuItemId }, tab) => {
    if (tab?.id) openPanel(tab.windowId, { flow: menuItemId as Flow, tabId: tab.id });
  });
}
