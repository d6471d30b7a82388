// A routine for each row of a long spreadsheet. Late rows must take as long as early ones, and memory must stay flat.
//   ROWS=1000 scripts/bench rows
import { Site, until } from '../e2e/rig/index.mjs';
import { endpoint } from '../e2e/rig/training.mjs';
import { median, memoryOf, report, withBrowser } from './measure.mjs';

const ROWS = Number(process.env.ROWS ?? 1000);
const FIFTH = Math.floor(ROWS / 5);
const PATIENCE_MS = 3_600_000;

const FORM = `<form><label>Payee <input name="payee"></label><label>Amount <input name="amount" type="number" step="any"></label>
  <button>Pay</button></form><p role="status"></p><script>document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    await fetch('/pay', { method: 'POST', body: JSON.stringify(Object.fromEntries(new FormData(event.target))) });
    document.querySelector('p').textContent = 'Paid' }</script>`;

const arrivals = [];
const pay = endpoint(() => [200, { count: arrivals.push(performance.now()) }]);
const site = await Site.start({ '/': FORM, '/pay': pay });
const steps = [
  { action: 'navigate', url: site.url('/') },
  { action: 'fill', target: { role: 'textbox', name: 'Payee' }, value: '{{payee}}' },
  { action: 'fill', target: { role: 'spinbutton', name: 'Amount' }, value: '{{amount}}' },
  { action: 'click', target: { role: 'button', name: 'Pay' }, expect: { requests: ['POST /pay'], shows: ['Paid'] } },
];

/** The median milliseconds between two rows, in the fifth of the list that starts at `from`. */
const pace = (from) => median(arrivals.slice(from + 1, from + FIFTH).map((at, index) => at - arrivals[from + index]));

await withBrowser(async (client, browser, workspace) => {
  await client.call('save_routine', {
    name: 'pay',
    routine: { params: [{ name: 'payee' }, { name: 'amount' }], steps },
  });
  const lines = Array.from({ length: ROWS }, (_, row) => `Payee ${row};${row},50`);
  const file = workspace.file('rows.csv', ['Payee;Amount', ...lines].join('\n'));
  const started = performance.now();
  const run = workspace.run([
    'run',
    'pay',
    '--rows',
    file,
    '--results',
    'results.xlsx',
    '--profile-dir',
    workspace.profile,
  ]);
  const samples = [];
  for (const sent of [FIFTH, ROWS - 5]) {
    await until(`row ${sent}`, () => arrivals.length >= sent, PATIENCE_MS);
    samples.push(await memoryOf(await browser.worker()));
  }
  const { status } = await run;
  const isRight = ({ payee, amount }, row) => payee === `Payee ${row}` && amount === `${row}.50`;
  report('rows that did not arrive as written', ROWS - pay.bodies.filter(isRight).length + status, '', 0);
  report(`${ROWS} rows`, (performance.now() - started) / 1000, 's');
  report('a row in the first fifth', pace(0), 'ms');
  report('a row in the last fifth', pace(ROWS - FIFTH), 'ms', Math.round(pace(0) * 1.25));
  report("growth of the worker's Wasm memory", samples[1].wasm - samples[0].wasm, 'MiB', 2);
  report("growth of the worker's JavaScript heap", samples[1].heap - samples[0].heap, 'MiB', 2);
}).finally(() => site.close());
