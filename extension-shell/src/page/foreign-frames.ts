// Other extensions' frames in a page, which keep the debugger out. So this runs through `chrome.scripting`.

export type FrameTask = 'isInUse' | 'setAside' | 'setAsideQuietly' | 'setAsideUnnamed' | 'putBack';

/** Chrome sends only this function's text to the page, so it may use nothing outside itself. */
export function withForeignFrames(task: FrameTask): boolean {
  type Attributes = Record<string, string | null>;
  const world = globalThis as { setAside?: Map<HTMLIFrameElement, { style: string; isQuiet: boolean }> };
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
    for (const [frame, { style, isQuiet }] of setAside) {
      if (isQuiet) {
        frame.style.cssText = style;
        frame.contentWindow?.location.replace(frame.src);
      } else reload(frame, { srcdoc: null, style });
    }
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
  // Some extensions answer each removal with a new frame, which may come only after we have attached.
  const keepsAdding = setAside.size > 1;
  for (const frame of frames) {
    const known = setAside.get(frame);
    const style = known?.style ?? frame.style.cssText;
    const hidden = `${style}; display: none !important`;
    const isQuiet = task === 'setAsideQuietly' || (keepsAdding && !known && task === 'setAside');
    // Blank and hidden already.
    if (known?.isQuiet && frame.contentDocument?.URL === 'about:blank' && !isQuiet) continue;
    setAside.set(frame, { style, isQuiet });
    if (isQuiet) {
      frame.style.cssText = hidden;
      // No observer sees this navigation.
      frame.contentWindow?.location.replace('about:blank');
    } else {
      // The element stays, or its extension would add another. `srcdoc` outranks any later `src`.
      reload(frame, { srcdoc: '', style: hidden });
    }
  }
  return frames.length > 0;
}
