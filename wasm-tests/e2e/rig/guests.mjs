import { endpoint } from './training.mjs';

const GUESTS = `<label>Guest <input></label><button onclick="add()">Add</button><p role="status" id="news"></p>
  <table aria-label="Guests"><tr><th>Name<th>Seat<tbody id="rows"><tr><td>Ada<td>1</table><script>async function add() {
    const guest = document.querySelector('input').value;
    const { ok } = await fetch('/guests', { method: 'POST', body: JSON.stringify({ guest }) });
    news.textContent = ok ? 'Added ' + guest : 'The list is full';
    if (ok) rows.insertRow().innerHTML = '<td>' + guest + '<td>2' }</script>`;

/** A site with a guest list, and a routine called `guests` that adds one. */
export async function guestListOn(rig, answer, edit = () => {}) {
  const guests = endpoint(answer);
  const [site, client] = [await rig.site({ '/': GUESTS, '/guests': guests }), await rig.client()];
  const routine = {
    params: [{ name: 'guest' }],
    steps: [
      { action: 'navigate', url: site.url('/') },
      { action: 'fill', target: { role: 'textbox', name: 'Guest' }, value: '{{guest}}' },
      { action: 'click', target: { name: 'Add' }, expect: { requests: ['POST /guests'] } },
      { action: 'read_text', target: { locators: { css: '#news' } }, output: 'news' },
      { action: 'read_table', target: { role: 'table', name: 'Guests' }, output: 'list' },
    ],
  };
  edit(routine);
  await client.json('save_routine', { name: 'guests', routine });
  const run = (args, by = client) => by.json('run_routine', { name: 'guests', ...args });
  return { client, run, sent: () => guests.bodies.map(({ guest }) => guest) };
}
