// The recorder's second route out of a page: a content script, which needs no debugger.

/** Chrome sends only this function's text to the page. */
function passOn(name: string): void {
  addEventListener(name, (event) => void chrome.runtime.sendMessage({ recorded: (event as CustomEvent).detail }));
}

export async function spareRoute(tabId: number, name: string): Promise<void> {
  const target = { tabId, allFrames: true };
  await chrome.scripting.executeScript({ target, func: passOn, args: [name], injectImmediately: true });
}

/** `listener` gets the tab's id and one message, as a JSON list. */
export function listenToSpareRoute(listener: (json: string) => void): void {
  chrome.runtime.onMessage.addListener(({ recorded }, { tab }) => {
    if (typeof recorded !== 'string' || !tab) return;
    for (const message of JSON.parse(recorded)) listener(JSON.stringify([tab.id, message]));
  });
}
