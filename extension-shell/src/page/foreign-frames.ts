// Other extensions' frames in a page, which keep the debugger out. So this runs through `chrome.scripting`.

export type FrameTask = 'isInUse' | 'setAside' | 'setAsideUnnamed' | 'putBack';

/** Chrome sends only this function's text to the page, so it may use nothing outside itself. */
export function withForeignFrames(task: FrameTask): boolean {
  type Attributes = Record<string, string | null>;
  const world = globalThis as { setAside?: Map<HTMLIFrameElement, Attributes> };
  world.setAside ??= new Map();
  const { setAside } = world;

  function* framesIn(root: ParentNode): Generator<HTMLIFrameElement> {
    for (const element of root.querySelectorAll('*')) {
      if (element instanceof HTMLIFrameElement) yield element;
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadow) yield* framesIn(shadow);
    }
  }

  /** Outside the document, so that the change adds nothing to the tab's history. */
  function reload(frame: HTMLIFrameElement, attributes: Attributes): void {
    const { parentNode, nextSibling } = frame;
    frame.remove();
    for (const [name, value] of Object.entries(attributes)) {
      if (name === 'style') frame.style.cssText = value ?? '';
      else if (value === null) frame.removeAttribute(name);
      else frame.setAttribute(name, value);
    }
    parentNode?.insertBefore(frame, nextSibling);
  }

  if (task === 'putBack') {
    for (const [frame, attributes] of setAside) reload(frame, attributes);
    setAside.clear();
    return true;
  }
  const isUnnamed = (frame: HTMLIFrameElement) =>
    !/^(https?|data|blob):/.test(frame.src) && !frame.contentDocument && !frame.hasAttribute('sandbox');
  const isForeign = (frame: HTMLIFrameElement) =>
    !frame.hasAttribute('srcdoc') &&
    (/^[a-z-]*extension:/.test(frame.src) || (task === 'setAsideUnnamed' && isUnnamed(frame)));
  const frames = [...framesIn(document)].filter(isForeign);
  if (task === 'isInUse') {
    const isWriting = document.hasFocus() && document.activeElement !== document.body;
    return (
      isWriting && frames.some((frame) => frame.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    );
  }
  for (const frame of frames) {
    const style = frame.style.cssText;
    setAside.set(frame, { srcdoc: null, style });
    // The element stays, or its extension would add another. `srcdoc` outranks any later `src`.
    reload(frame, { srcdoc: '', style: `${style}; display: none !important` });
  }
  return frames.length > 0;
}
