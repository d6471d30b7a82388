// A fixture site on loopback. Every HTML string that it serves has a global `report(name, value)`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { Journal } from './waiting.mjs';

const REPORT_PATH = '/__report';
const REPORTER = `<script>
  window.report = ((send, stringify) => (name, value) => void send('${REPORT_PATH}', stringify({ name, value })))(
    navigator.sendBeacon.bind(navigator), JSON.stringify);
  document.currentScript.remove();
</script>`;
const TYPES = {
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
};

export class Site {
  #reports = new Journal();
  #servers = [0, 1].map(() => createServer((request, response) => this.#serve(request, response)));
  #sockets = new WebSocketServer({ noServer: true });

  /**
   * `routes` maps a path to a string (HTML, or what its extension says), a Node request handler, or
   * `{ socket(webSocket, request) {…} }`. It can be changed later, as `site.routes`.
   * In a string, `{{crossUrl}}` and `{{sameSiteUrl}}` stand for those origins.
   */
  static async start(routes = {}) {
    const site = new Site();
    site.routes = routes;
    for (const server of site.#servers) {
      server.on('upgrade', (request, socket, head) => site.#upgrade(request, socket, head));
      await once(server.listen(0, '127.0.0.1'), 'listening');
    }
    return site;
  }

  url(path = '/') {
    return `http://127.0.0.1:${this.#servers[0].address().port}${path}`;
  }

  /** Another origin of the same site: a frame there shares its parent's process. */
  sameSiteUrl(path = '/') {
    return `http://127.0.0.1:${this.#servers[1].address().port}${path}`;
  }

  /** Another site: a frame there has a process of its own. */
  crossUrl(path = '/') {
    return this.url(path).replace('127.0.0.1', 'localhost');
  }

  /** `[{ name, value }]`, as reported so far. */
  get events() {
    return this.#reports.entries;
  }

  /** The latest value reported under `name` that `accepts`, waiting for one if there is none. */
  async event(name, accepts = () => true) {
    const matches = (event) => event.name === name && accepts(event.value);
    return (await this.#reports.find(`report('${name}')`, matches)).value;
  }

  close() {
    for (const socket of this.#sockets.clients) socket.terminate();
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  #serve(request, response) {
    const [path] = request.url.split('?');
    const route = this.routes[path];
    if (path === REPORT_PATH) {
      const record = (event) => this.#reports.add(event);
      return json(request)
        .then(record, () => {})
        .then(() => response.writeHead(204).end());
    }
    if (typeof route === 'function') return route(request, response);
    if (route === undefined) return response.writeHead(path === '/favicon.ico' ? 204 : 404).end();
    const type = TYPES[extname(path)];
    response.writeHead(200, { 'content-type': `${type ?? 'text/html'}; charset=utf-8`, 'cache-control': 'no-store' });
    const expanded = String(route)
      .replaceAll('{{crossUrl}}', this.crossUrl(''))
      .replaceAll('{{sameSiteUrl}}', this.sameSiteUrl(''));
    response.end(type ? expanded : `<!doctype html>${REPORTER}${expanded}`);
  }

  #upgrade(request, socket, head) {
    const accept = this.routes[request.url.split('?')[0]]?.socket;
    if (accept) this.#sockets.handleUpgrade(request, socket, head, accept);
    else socket.destroy();
  }
}
