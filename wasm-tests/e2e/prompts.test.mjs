// Only a browser with real windows shows Chrome's own prompts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';

const rig = await Rig.start({ headed: true });
const NEXT = `<button onclick="textContent = 'Went on'">Next</button>`;
const goesOn = async (tab) => assert.match(await tab.call('browser_click', { text: 'Next' }), /Went on/);

test('printing is dismissed and reported, from a hidden frame and at load too', async () => {
  const tab = await rig.page(
    `<button onclick="print()">Page</button><button onclick="frames[0].print()">Frame</button><iframe hidden></iframe>${NEXT}`,
    { '/slip': `<body onload="print()">${NEXT}` },
  );
  for (const text of ['Page', 'Frame'])
    assert.match(await tab.call('browser_click', { text }), /print dialog was dismissed/);
  await goesOn(tab);
  assert.match(await tab.call('browser_navigate', { url: tab.site.url('/slip') }), /print dialog was dismissed/);
  await goesOn(tab);
});

test('a request for a permission gets its answer, and the reply names it', async () => {
  const tab =
    await rig.page(`<button onclick="navigator.geolocation.getCurrentPosition(() => {}, ({ code }) => { textContent = 'Error ' + code })">Place</button>
    <button onclick="Notification.requestPermission().then((answer) => { textContent = 'Still ' + answer })">Notify</button>`);
  assert.match(await tab.call('browser_click', { text: 'Place' }), /"geolocation" permission was dismissed.*Error 1/s);
  assert.match(await tab.call('browser_click', { text: 'Notify' }), /"notifications" permission.*Still default/s);
});

test('a link to another app is reported, and the page takes the next click', async () => {
  const tab = await rig.page(`<a href="chatapp://room/4">Join</a>${NEXT}`);
  assert.match(await tab.call('browser_click', { text: 'Join' }), /another app was dismissed: chatapp:\/\/room\/4/);
  await goesOn(tab);
});

test("the person's own prompt is left alone", async () => {
  const tab = await rig.page(
    `<script>const ask = () => Notification.requestPermission().then((answer) => { window.answer = answer })</script>`,
  );
  const person = await tab.outside();
  await person.eval('void ask()');
  assert.doesNotMatch(await tab.call('browser_scroll', { deltaY: 1 }), /dismissed/);
  assert.equal(await tab.eval('typeof answer'), 'undefined');
});

test('HTTP authentication is reported and answered, with one try for each call', async () => {
  const tries = [];
  const staff = ({ headers: { authorization } }, response) => {
    if (authorization) tries.push(atob(authorization.slice(6)));
    if (tries.at(-1) === 'ada:right' && authorization)
      return response.setHeader('content-type', 'text/html').end('<h1>Rota</h1>');
    response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end();
  };
  const tab = await rig.page('<a href="/staff">Staff</a>', { '/staff': staff });
  const login = (password) => tab.call('browser_http_login', { username: 'ada', password });
  await fails(login('right'), 'not_found');
  assert.match(await tab.call('browser_click', { text: 'Staff' }), /browser_http_login/);
  await fails(login('wrong'), 'rejected', /refused/);
  assert.match(await login('right'), /heading "Rota"/);
  assert.deepEqual(tries, ['ada:wrong', 'ada:right']);
});
