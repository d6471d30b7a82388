// The steps. An action is timed until the agent holds the page's new state, and one with a wrong outcome throws.
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Journal } from '../../e2e/rig/waiting.mjs';
import { Agent, refTo } from './agent.mjs';

/** As long as a fast model takes to choose its next call. */
const THINKING_MS = 250;
const SERVER_MS = 300;
const FIELDS = 'Title Author Publisher Year Edition Language Shelf Lender Due Notes'.split(' ');

const page = (body) =>
  `<title>Library</title><nav><a href="/">Desk</a> <a href="/loans">Loans</a></nav><h1>Library</h1>${body}`;

/** Five elements to a book, of which every tenth has a link and a button. */
export function shelf(elements) {
  const book = (_, n) => {
    const state =
      n % 10 ? '<em>On</em> <s>loan</s>' : `<a href="/book/${n}">About ${n}</a> <button>Borrow ${n}</button>`;
    return `${n && n % 100 === 0 ? '</ol><ol>' : ''}<li><cite>Book ${n}</cite> <b>${1900 + (n % 120)}</b> ${state}</li>`;
  };
  return `<ol>${Array.from({ length: elements / 5 }, book).join('')}</ol><p>Last shelf</p>`;
}

let visits = 0;

function serve(site, body) {
  site.routes['/'] = page(body);
  return site.url('/');
}

async function arrive(agent, site, body, words = 'Library') {
  const reply = await agent.do('open', serve(site, body));
  const seen = words && (await agent.sees(words, reply));
  await sleep(THINKING_MS);
  return seen;
}

async function navigate(agent, site) {
  const words = `Visitor ${++visits}.`;
  const url = serve(site, `<p>${words}</p>${shelf(50)}`);
  const { ms } = await agent.cost(async () => agent.sees(words, await agent.do('open', url)));
  return { ms };
}

async function press(agent, site, { script, elements, words, deltas }) {
  const body = `<button onclick="${script}">Renew</button><p id="out">Overdue</p>${shelf(elements)}`;
  const ref = refTo('button', 'Renew', await arrive(agent, site, body, 'Overdue'));
  if (deltas) await agent.do('look', true);
  return agent.cost(async () => agent.sees(words, await agent.do('click', ref), deltas));
}

const click = (elements) => async (agent, site) => {
  const script = `out.textContent = 'Due in ' + 'May'`;
  const { ms, bytes } = await press(agent, site, { script, elements, words: 'Due in May', deltas: elements > 1000 });
  return { ms, bytes };
};

async function clickFetch(agent, site) {
  site.routes['/due'] = (_, response) => setTimeout(() => response.end('Due in June'), SERVER_MS);
  const script = `fetch('/due').then(async (due) => out.textContent = await due.text())`;
  const { ms, calls } = await press(agent, site, { script, elements: 0, words: 'Due in June' });
  return { ms: ms - SERVER_MS, calls };
}

async function type(agent, site) {
  const body = `<label>Review <input oninput="out.textContent = 'Length ' + value.length"></label><p id="out">Empty</p>`;
  const ref = refTo('textbox', 'Review', await arrive(agent, site, body, 'Empty'));
  const { ms } = await agent.cost(async () =>
    agent.sees('Length 200', await agent.do('type', ref, 'Good read.'.repeat(20))),
  );
  return { ms };
}

async function screenshot(agent, site) {
  await arrive(agent, site, shelf(200));
  const { ms } = await agent.cost(() => agent.do('photograph'));
  assert.ok(agent.hasPicture);
  return { ms };
}

async function form(agent, site) {
  let received;
  site.routes['/lend'] = async (request, response) => {
    received = [...new URLSearchParams(await text(request)).values()];
    response.writeHead(200, { 'content-type': 'text/html' }).end(page('<p>The loan is entered</p>'));
  };
  const inputs = FIELDS.map((name) => `<div><label>${name} <input name="${name}"></label></div>`).join('');
  const url = serve(site, `<form method="post" action="/lend">${inputs}<button>Lend</button></form>`);
  const values = FIELDS.map((name) => `The book's ${name.toLowerCase()}`);
  const cost = await agent.cost(async () => {
    const seen = await agent.sees('Publisher', await agent.do('open', url));
    await agent.do(
      'fill',
      FIELDS.map((name, at) => ({ ref: refTo('textbox', name, seen), value: values[at] })),
    );
    await agent.sees('The loan is entered', await agent.do('click', refTo('button', 'Lend', seen)));
  });
  assert.deepEqual(received, values);
  return cost;
}

/** With `restyles`, the page changes a style after it has loaded, so that nothing read before can be trusted. */
const snapshot = (elements, restyles) => async (agent, site) => {
  const asked = new Journal();
  site.routes['/turn'] = (_, response) => asked.add(response);
  const script = `<script>new EventSource('/turn').onerror = ({ target }) => { target.close(); document.body.style.color = 'navy' }</script>`;
  await arrive(agent, site, shelf(elements) + (restyles ? script : ''), '');
  if (restyles) {
    (await asked.find('the page to ask', Boolean)).end();
    await sleep(THINKING_MS);
  }
  const { ms, bytes } = await agent.cost(async () => assert.match(await agent.do('look'), /Last shelf/));
  return { ms, bytes };
};

async function afresh({ server }, options, use) {
  const agent = await Agent.start(server, options);
  return use(agent).finally(() => agent.close());
}

/** Each with the most that ours may be of the best peer's figure. */
export const STEPS = {
  'cold-start': {
    targets: { ms: 0.7 },
    run(agent, site) {
      const start = performance.now();
      return afresh(agent, {}, (fresh) => navigate(fresh, site).then(() => ({ ms: performance.now() - start })));
    },
  },
  navigate: { targets: { ms: 0.6 }, run: navigate },
  'click-small': { targets: { ms: 0.25, bytes: 0.1 }, run: click(50) },
  'click-fetch': { targets: { ms: 0.3 }, run: clickFetch },
  'type-200': { targets: { ms: 0.35 }, run: type },
  screenshot: { targets: { ms: 1 }, run: screenshot },
  'form-task': { targets: { ms: 0.5, bytes: 0.8, calls: 1 }, run: form },
  'click-10k': { targets: { ms: 0.025, bytes: 0.15 }, run: click(10_000) },
  'snapshot-1k': { targets: { ms: 0.12 }, run: snapshot(1000) },
  'snapshot-10k': { targets: { ms: 0.03, bytes: 0.35 }, run: snapshot(10_000) },
  'snapshot-10k-restyled': { targets: { ms: 0.2 }, run: snapshot(10_000, true) },
  'snapshot-100k': { targets: { ms: 0.015 }, run: snapshot(100_000) },
  'tools-list': {
    targets: { bytes: 0.3 },
    run: (agent) =>
      afresh(agent, { allTools: false }, async ({ client }) => ({
        bytes: Buffer.byteLength(JSON.stringify(await client.tools())),
      })),
  },
  memory: {
    targets: { megabytes: 0.75 },
    run: (agent, site) =>
      afresh(agent, {}, (fresh) => form(fresh, site).then(async () => ({ megabytes: await fresh.megabytes() }))),
  },
};
