// Uses a tab as a person does: by trusted input that is sent past the extension.
import { until } from './waiting.mjs';

const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  ' ': 32,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowDown: 40,
};

const MODIFIER_BITS = { Control: 2, Shift: 8 };

/** Runs in the page: the middle of the first visible match, through shadow roots and frames of the same origin. */
function middleOf(selector, text) {
  const search = (root, [left, top]) => {
    for (const element of root.querySelectorAll('*')) {
      const fits = element.matches(selector) && (!text || element.textContent.includes(text));
      if (fits && element.checkVisibility({ visibilityProperty: true })) {
        element.scrollIntoView({ block: 'nearest' });
        const { x, y, width, height } = element.getBoundingClientRect();
        return { x: left + x + width / 2, y: top + y + height / 2 };
      }
      const { x, y } = element.getBoundingClientRect();
      const [shadow, frame] = [element.shadowRoot ?? element.closedRoot, element.contentDocument];
      const found = (shadow && search(shadow, [left, top])) || (frame && search(frame, [left + x + 2, top + y + 2]));
      if (found) return found;
    }
  };
  return search(document, [0, 0]);
}

export class Person {
  /** In the tab whose address starts with `url`. */
  static async at(cdp, url) {
    const person = new this();
    person.tab = await cdp.attach((target) => target.type === 'page' && target.url.startsWith(url));
    await person.tab.send('Page.enable');
    return person;
  }

  /** Waits for an element, and gives its middle. A closed shadow root is found as its host's `closedRoot`. */
  sees(selector, text) {
    const expression = `document.readyState === 'complete' && (${middleOf})(...${JSON.stringify([selector, text])})`;
    return until(`${selector} ${text ?? ''}`, () => this.tab.eval(expression).catch(() => {}));
  }

  /** A person needs a moment between two things, in which the page draws. */
  async pause() {
    const frames = 'new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))';
    await this.tab.eval(frames).catch(() => {});
  }

  #mouse(type, point, more) {
    return this.tab.send('Input.dispatchMouseEvent', { type, ...point, ...more });
  }

  async hover(selector, text) {
    await this.pause();
    const point = typeof selector === 'string' ? await this.sees(selector, text) : selector;
    await this.#mouse('mouseMoved', point);
    return point;
  }

  /** Takes a selector with optional text, or a point. */
  async click(selector, text, { times = 1 } = {}) {
    const point = await this.hover(selector, text);
    for (let clickCount = 1; clickCount <= times; clickCount++)
      for (const type of ['mousePressed', 'mouseReleased'])
        await this.#mouse(type, point, { button: 'left', clickCount });
  }

  /** Takes a key, or a chord such as `Control+a`. */
  async press(chord) {
    const [key, ...held] = chord.split(/\+(?=.)/).reverse();
    const modifiers = held.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);
    const text = held.length ? undefined : key === 'Enter' ? '\r' : key.length === 1 ? key : undefined;
    const code = KEY_CODES[key] ?? (held.length ? key.toUpperCase().charCodeAt(0) : undefined);
    const named = { key, modifiers, windowsVirtualKeyCode: code };
    await this.tab.send('Input.dispatchKeyEvent', { type: text ? 'keyDown' : 'rawKeyDown', text, ...named });
    await this.tab.send('Input.dispatchKeyEvent', { type: 'keyUp', ...named });
  }

  async type(selector, text) {
    await this.click(selector);
    await this.keys(text);
  }

  async keys(text) {
    for (const letter of text) await this.press(letter === '\n' ? 'Enter' : letter);
  }

  async retype(selector, text) {
    await this.click(selector);
    await this.press('Control+a');
    await this.keys(text);
  }

  async paste(selector, text) {
    await this.click(selector);
    await this.tab.send('Input.insertText', { text });
  }

  /** Opens a select, and picks by the first letters of an option. */
  async choose(selector, letters) {
    await this.type(selector, letters);
    await this.press('Enter');
  }

  /** `isHeld` waits until the page has taken hold, for one that wants a long press. */
  async drag(from, to, isHeld = () => {}) {
    const [start, end] = [await this.hover(...from), await this.sees(...to)];
    const held = { button: 'left', buttons: 1 };
    await this.#mouse('mousePressed', start, { ...held, clickCount: 1 });
    await isHeld();
    for (const part of [0.1, 0.5, 0.9, 1, 1]) {
      await this.#mouse(
        'mouseMoved',
        { x: start.x + (end.x - start.x) * part, y: start.y + (end.y - start.y) * part },
        held,
      );
      await this.pause();
    }
    await this.#mouse('mouseReleased', end, { button: 'left', clickCount: 1 });
  }

  async upload(selector, path) {
    const { result } = await this.tab.send('Runtime.evaluate', {
      expression: `document.querySelector(${JSON.stringify(selector)})`,
    });
    await this.tab.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [path] });
  }

  /** Does what opens a dialog, and answers it. */
  async answering(open, answer = { accept: true }) {
    const opened = open();
    await until('a dialog', () => this.tab.send('Page.handleJavaScriptDialog', answer).catch(() => {}));
    await opened;
  }

  goTo(url) {
    return this.tab.send('Page.navigate', { url, transitionType: 'typed' });
  }

  goBack() {
    return this.#traverse(-1);
  }

  goForward() {
    return this.#traverse(1);
  }

  async #traverse(by) {
    const { currentIndex, entries } = await this.tab.send('Page.getNavigationHistory');
    await this.tab.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex + by].id });
  }
}
