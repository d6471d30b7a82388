// Does a job's steps as a thrifty model would: it asks for the page only when what it has seen will not do.
import assert from 'node:assert/strict';

const PATIENCE_MS = 15_000;

/** Playwright leaves out a button's name where the lines under it spell that. */
const withNames = (text) =>
  text.replace(/^( *)- button (\[.*):\n((?:\1 .*\n)+)/gm, (_, indent, rest, under) => {
    const words = [...under.matchAll(/: (.+)$/gm)].map(([, said]) => said).join(' ');
    return `${indent}- button "${words}" ${rest}:\n${under}`;
  });

export class Hand {
  /** What it knows of the page, the latest first. */
  #seen = [];
  /** A reply whose linked snapshot it has not read. */
  #unread = '';

  constructor(agent) {
    this.agent = agent;
  }

  open(url) {
    return this.#act('open', url);
  }

  async click(role, name) {
    await this.#act('click', await this.#find(role, name));
  }

  async doubleClick(role, name) {
    await this.#act('doubleClick', await this.#find(role, name));
  }

  press(key) {
    return this.#act('press', key);
  }

  /** Values by the patterns of their fields' names. The fields are taken to stay as they are. */
  async fill(values) {
    const fields = [];
    for (const [name, value] of Object.entries(values)) fields.push({ ref: await this.#find('textbox', name), value });
    await this.#enter('fill', fields);
  }

  async choose(name, value) {
    await this.#enter('choose', await this.#find('combobox', name), value);
  }

  sees(pattern) {
    return this.#until(pattern, 'look', () => this.#seen.some((text) => new RegExp(pattern).test(text)));
  }

  async #enter(verb, ...args) {
    const reply = await this.agent.say(verb, ...args);
    if (this.agent.server.sendsDiffs) this.#learn(reply);
  }

  async #act(verb, ...args) {
    const reply = await this.agent.say(verb, ...args);
    if (!this.agent.server.sendsDiffs) this.#seen = [];
    this.#learn(reply);
    this.#unread = reply;
  }

  #learn(text) {
    const isDiff = this.agent.server.sendsDiffs && !/^page /m.test(text);
    // A removed line is no longer on the page.
    this.#seen = isDiff ? [text.replace(/^- .*$/gm, ''), ...this.#seen] : [text];
  }

  #find(role, name) {
    // Chrome's own tree has a name in the case in which it is drawn.
    const isIt = new RegExp(name ? `\\b${role} " ?(${name}) ?"` : `\\b${role}( "")?( [^"]|:|$)`, 'i');
    const lines = () => this.#seen.flatMap((text) => withNames(text).split('\n'));
    const ref = () => /(?:ref|uid)=(\w+)/.exec(lines().find((line) => isIt.test(line)))?.[1];
    return this.#until(`${role} ${name}`, this.agent.server.controls ? 'controls' : 'look', ref);
  }

  async #until(what, verb, probe) {
    const end = performance.now() + PATIENCE_MS;
    while (!probe()) {
      assert.ok(performance.now() < end, `never saw ${what}${process.env.SHOW ? ` in\n${this.#seen.join('\n')}` : ''}`);
      const linked = this.agent.read(this.#unread);
      this.#unread = '';
      this.#learn(linked || (await this.agent.say(verb)));
    }
    return probe();
  }
}
