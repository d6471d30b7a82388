// Plays the extension to a real native host, for tests that need to see or time the messages themselves.
import { Journal } from './waiting.mjs';

export class FakeExtension {
  /** `{ conn, message }` from the host, with chunks joined. */
  received = new Journal();
  largestFrame = 0;
  #buffer = Buffer.alloc(0);
  #pieces = [];

  /** With `own`, it is the person's own browser rather than the one on the workspace's profile. `host` is one that runs. */
  constructor(workspace, { own = false, host, build = 'fake' } = {}) {
    const profile = own ? [] : ['--profile-dir', workspace.profile];
    this.build = build;
    this.host = host ?? workspace.spawn(['host', '--home', workspace.home, ...profile]);
    this.host.stdout.on('data', (bytes) => this.#read(bytes));
    this.#welcome(0);
  }

  send(conn, message) {
    const json = Buffer.from(JSON.stringify({ conn, message }));
    const header = Buffer.alloc(4);
    header.writeUInt32LE(json.length);
    this.host.stdin.write(Buffer.concat([header, json]));
  }

  /** The latest message of a kind (`hello`, `call`, …) not yet taken, with its `conn`. */
  async take(kind) {
    const matches = ({ message, taken }) => !taken && (message === kind || message[kind]);
    const entry = await this.received.find(`a ${kind} message`, matches);
    entry.taken = true;
    return { conn: entry.conn, ...entry.message[kind] };
  }

  reply({ conn, id }, text) {
    this.send(conn, { reply: { id, result: { Ok: { content: [{ text }] } } } });
  }

  /** As when the worker stops. */
  async close() {
    this.host.stdin.end();
    await this.host.ended;
  }

  #welcome(conn) {
    this.send(conn, { welcome: { version: '0.0.0', build: this.build } });
  }

  #read(bytes) {
    this.#buffer = Buffer.concat([this.#buffer, bytes]);
    while (this.#buffer.length >= 4 && this.#buffer.length >= 4 + this.#buffer.readUInt32LE()) {
      const length = this.#buffer.readUInt32LE();
      this.largestFrame = Math.max(this.largestFrame, length);
      this.#receive(JSON.parse(this.#buffer.subarray(4, 4 + length)));
      this.#buffer = this.#buffer.subarray(4 + length);
    }
  }

  #receive(frame) {
    if ('chunk' in frame) {
      this.#pieces.push(frame.chunk);
      if (frame.last) this.#receive(JSON.parse(this.#pieces.splice(0).join('')));
      return;
    }
    if (frame.message.hello) this.#welcome(frame.conn);
    this.received.add(frame);
  }
}
