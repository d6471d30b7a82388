// The pages that monitors are tried on.

let state = 11;
const below = (bound) => {
  state = (state * 48271) % 2147483647;
  return state % bound;
};
const oneOf = (...choices) => choices[below(choices.length)];
const words = (count) =>
  Array.from({ length: count }, () => oneOf('oak', 'river', 'lamp', 'quiet', 'north', 'paper', 'blue', 'stone')).join(
    ' ',
  );
const shuffled = (items) =>
  items
    .map((item) => [below(1000), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
const live = (code, ms) =>
  `<p id="live"></p><script>const tick = () => { live.textContent = ${code} }; tick(); setInterval(tick, ${ms})</script>`;

/** The price is the change. Each is given it, the number of the check and the number of the load. */
export const NOISY = {
  'server clock': ({ price }) => `<p>${new Date().toUTCString()}</p>${price}`,
  'ticking clock': ({ price }) => price + live('new Date().toLocaleTimeString()', 200),
  'ISO stamp in the price line': ({ amount }) => `<p>Price $${amount} at ${new Date().toISOString()}</p>`,
  'updated at a minute': ({ price, check }) => `${price}<p>Last updated 9:${10 + check} AM</p>`,
  'relative times': ({ price, check }) =>
    `${price}<ul><li>Ada <i>${check + 2} minutes ago</i><li>Bo <i>${check < 4 ? 'just now' : `${check} hours ago`}</i></ul>`,
  countdown: ({ price, check }) => `<p>Sale ends in 02:${59 - check}:${10 + below(50)}</p>${price}`,
  'visit counter': ({ price, load }) => `<p>You are visitor ${1000 + load}</p>${price}`,
  'viewers in the price line': ({ amount }) => `<p>Only $${amount}, and ${below(400)} people are looking</p>`,
  'request id': ({ price }) => `${price}<footer>Request ${crypto.randomUUID()}</footer>`,
  'render time': ({ price }) => `${price}<small>Page made in 0.${below(999)} s by web-${below(9)}</small>`,
  'token in a field': ({ price }) =>
    `${price}<input aria-label="Share" value="https://shop.test/s/${below(1e9)}"><input type="hidden" value="${below(1e9)}">`,
  'random quote': ({ price }) => `<blockquote>${words(3 + below(8))}</blockquote>${price}`,
  'three testimonials': ({ price }) =>
    `${price}<p>${oneOf('Best lamp ever', 'It lights my whole desk up', 'Five stars')}</p>`,
  'A/B headline': ({ price }) => `<h2>${oneOf('Light up your day', 'A lamp for life')}</h2>${price}`,
  'alternating button': ({ price, load }) => `${price}<button>${load % 2 ? 'Buy now' : 'Add to basket'}</button>`,
  'banner that comes and goes': ({ price }) => oneOf('', '<aside>Join our newsletter</aside>') + price,
  'shuffled tiles': ({ price }) =>
    `<ul>${shuffled(['Chair', 'Rug', 'Shelf', 'Vase', price])
      .map((tile) => `<li>${tile}`)
      .join('')}</ul>`,
  'random recommendations': ({ price }) =>
    price + Array.from({ length: 2 + below(3) }, () => `<p><a href="/">${words(2 + below(3))}</a></p>`).join(''),
  'advertisement frame': ({ price }) => `${price}<iframe srcdoc="<a href='/'>${words(5)}</a>"></iframe>`,
  'classes, ids and wrappers': ({ price }) =>
    `<div class="c${below(1e6)}" id="i${below(1e6)}" style="margin:${below(90)}px">${oneOf('', '<section>', '<main><div>')}${price}</div>`,
  'late content': ({ amount }) =>
    `<p id="app">Loading…</p><script>setTimeout(() => { app.textContent = 'Price $${amount}' }, ${below(400)})</script>`,
  'live number in a table': ({ amount }) =>
    `<table><tr><td>Lamp<td>$${amount}<td>${below(1e4)} views<tr><td>Rug<td>$20<td>${below(1e4)} views</table>`,
  'one glitch': ({ price, load }) => (load === 5 ? '<p>Price $0.00</p>' : price),
  'ages in German': ({ price, check }) => `${price}<p>Aktualisiert vor ${check + 2} Minuten</p>`,
  'ages in Japanese': ({ price, check }) => `${price}<p>最終更新${check + 2}分前</p>`,
  'tracked link': ({ price }) => `${price}<a href="/terms?utm_id=${below(1e9)}">Terms</a>`,
  'bot check now and then': ({ price, check }) =>
    check === 5 ? { page: '<title>Just a moment…</title><p>Verify you are human</p>' } : price,
};

const LAZY = `<div style="height:3000px"></div><p id="more">More</p><script>new IntersectionObserver(([one]) => {
  if (one.isIntersecting) more.textContent = more.dataset.text }).observe(more)</script>`;

/** The change is easy to miss. Each is given `either`, which gives its first or its second argument by turns. */
export const SUBTLE = {
  'appointment slot': ({ either }) => `<p>Next free slot: ${either('14:30', '16:45')}</p>`,
  "link's target": ({ either }) => `<a href="/files/report-${either(7, 8)}.pdf">Latest report</a>`,
  'swapped picture': ({ either }) => `<img alt="Menu" width="90" height="90" src="/menu-${either('a', 'b')}.png">`,
  'loaded on scroll': ({ either }) => LAZY.replace('id="more"', `id="more" data-text="${either('Open', 'Closed')}"`),
  'order of a ranking': ({ either }) => `<ol><li>${either('Ada<li>Bo', 'Bo<li>Ada')}<li>Cy</ol>`,
  identifier: ({ either }) => `<p>Checksum ${either('9f86d081884c7d65', '60303ae22b998861')}</p>`,
  'unspaced text': ({ either }) => `<p>次回の予約受付は${either('火', '木')}曜日に開始します</p>`,
  'button that is enabled': ({ either }) => `<button ${either('disabled', '')}>Book now</button>`,
  'compact JSON': ({ either }) => ({ type: 'application/json', page: `{"id":"a81f","seats":${either(0, 2)}}` }),
};
