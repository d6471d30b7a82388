// What a monitor sees besides a page's plain words.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { watch } from './rig/watching.mjs';

const rig = await Rig.start();
const CHANGED = ['the page changed'];

test("a link's target, a picture's file and a struck word count, and a tracking parameter does not", async () => {
  const page = (file, picture, size, visit) =>
    `<a href="/${file}?utm_campaign=${visit}">Rates</a><img alt="Map" width="40" height="40" src="/${picture}?v=${visit}"><p>${size}</p>`;
  const watched = await watch(rig, page('a.pdf', 'a.png', '<s>XL</s>', 1));
  assert.deepEqual(await watched.show(page('a.pdf', 'a.png', '<s>XL</s>', 2)), []);
  const [{ diff }] = await watched.show(page('b.pdf', 'b.png', 'XL', 3));
  assert.deepEqual(diff.match(/^\+.*/gm), ['+ link: Rates ⟨/b.pdf⟩', '+ img: Map ⟨/b.png⟩', '+ text: XL']);
});

// Chrome draws no frame while a view transition waits.
const LATE_FRAME =
  'onscroll = () => { onscroll = null; document.startViewTransition(() => new Promise((go) => setTimeout(go, 600))) }';

for (const [when, script] of [
  ['', ''],
  [', also if a frame comes late', LATE_FRAME],
]) {
  test(`what loads on scroll is compared${when}`, async () => {
    const page = (
      news,
    ) => `<h1>Club</h1><p style="height:2500px">History</p><p id="news">-</p><p style="height:1500px">Foot</p>
      <script>new IntersectionObserver(([seen]) => { if (seen.isIntersecting) setTimeout(() => { news.textContent = '${news}' }, 40) }).observe(news);
      ${script}</script>`;
    const watched = await watch(rig, page('No events'));
    assert.match((await watched.show(page('Regatta')))[0].diff, /^\+ text: Regatta$/m);
  });
}

test('JSON is watched by path, and its number is read as a number', async () => {
  const json = (rate, other) => ({
    type: 'application/json',
    body: JSON.stringify({
      rates: [
        { code: 'GBP', rate: other },
        { code: 'USD', rate },
      ],
    }),
  });
  const watched = await watch(rig, json(1.125, 1), { jsonPath: "$.rates[?@.code=='USD'].rate", when: { below: 1.1 } });
  assert.equal(watched.monitor.value, 1.125);
  assert.deepEqual(await watched.reasons(json(1.125, 0.5)), []);
  assert.deepEqual(await watched.reasons(json(1.099, 0.5)), ['1.099 is below 1.1']);
  await watched.show('<h1>Gone</h1>');
  assert.match(watched.monitor.lastError, /no JSON/);
  await fails(watch(rig, json(1, 1), { jsonPath: 'rates[' }), 'invalid_param', /jsonPath/);
});

test('a file that Chrome would save is read with one request, and is not saved', async () => {
  let requests = 0;
  const file = (day) => ({
    type: 'text/csv',
    headers: { 'content-disposition': 'attachment' },
    body() {
      requests += 1;
      return `street,day\nMill Lane,${day}`;
    },
  });
  const watched = await watch(rig, file('Monday'));
  requests = 0;
  assert.deepEqual([await watched.show(file('Monday')), requests], [[], 1]);
  assert.match((await watched.show(file('Friday')))[0].diff, /Mill Lane,Friday/);
});

test('each new item of a list or a feed alerts once, with its link', async () => {
  const list = (...ids) =>
    `<nav><a href="/">Home</a></nav><ul>${ids
      .map(
        (id) =>
          `<li><a href="/jobs/${id}?utm_source=${ids.length}">Baker number ${id}</a> <a href="/tags/food">Food</a> ${ids.length} days ago</li>`,
      )
      .join('')}</ul>`;
  const feed = (...ids) => ({
    type: 'application/rss+xml',
    body: `<rss><channel><lastBuildDate>${ids.length}</lastBuildDate>${ids
      .map((id) => `<item><title>Baker number ${id}</title><link>https://a.test/jobs/${id}</link></item>`)
      .join('')}</channel></rss>`,
  });
  for (const page of [list, feed]) {
    const watched = await watch(rig, page(1), { when: { newItems: true } });
    const told = (await watched.show(page(3, 2, 1))).map(({ reason, link }) => [
      reason,
      new URL(link).pathname + new URL(link).search,
    ]);
    assert.deepEqual(told, [
      ['new: Baker number 3', '/jobs/3'],
      ['new: Baker number 2', '/jobs/2'],
    ]);
    for (const ids of [[2], [1, 3, 2]]) assert.deepEqual(await watched.show(page(...ids)), []);
  }
});

test('a monitor waits for a page that is not there yet', async () => {
  const missing = { status: 404, body: '<h1>No Tickets here</h1>' };
  const watched = await watch(rig, missing, { when: { contains: 'Tickets' } });
  assert.deepEqual([await watched.show(missing), watched.monitor.waiting, watched.monitor.health], [[], true, 'ok']);
  assert.equal((await watched.show('<h1>Tickets</h1>')).length, 1);
  await fails(watch(rig, missing), 'navigation_failed', /404/);
});

test('a maintenance page is ill health, and a page that speaks of maintenance is not', async () => {
  const page = (note) => `<title>Pool</title><h1>Pool</h1><p>Open daily</p><p>Lanes 1 to 6</p><h2>${note}</h2>`;
  const watched = await watch(rig, page('All is well'));
  assert.deepEqual(await watched.show('<title>Pool</title><h1>Wartungsarbeiten</h1>'), []);
  assert.match(watched.monitor.lastError, /maintenance/);
  assert.deepEqual(await watched.reasons(page('Closed for maintenance on Monday')), CHANGED);
});

test('a region is compared as a picture, less what moves by itself, and the change is marked', async () => {
  const page = (
    colour,
  ) => `<div id="map" style="width:256px;height:128px"><canvas id="c" width="256" height="128"></canvas></div><script>
    const pen = c.getContext('2d'); pen.fillStyle = '${colour}'; pen.fillRect(200, 70, 20, 20);
    pen.fillStyle = '#' + Math.random().toString(16).slice(2, 8); pen.fillRect(4, 4, 9, 9)</script>`;
  const watched = await watch(rig, page('green'), { selector: '#map', picture: true });
  assert.deepEqual(await watched.show(page('green')), []);
  const [{ diff, pictureId }] = await watched.show(page('red'));
  assert.equal(diff, '+ picture: it looks different');
  const { content } = await watched.client.result('get_picture', { pictureId });
  assert.equal(content.find(({ type }) => type === 'image').mimeType, 'image/jpeg');
});

test('the time of a post is noise, whatever its link is named', async () => {
  const post = (age, label = '') =>
    `<p>Ada wrote</p><a href="#c1"><time datetime="2020-01-01" ${label}>${age}</time></a>`;
  const watched = await watch(rig, post('now', 'aria-label="1 January 2020"'));
  assert.deepEqual(await watched.show(post('1 minute ago')), []);
});
