// A small shop to point at. Its ids and hashed classes are others on each load, as a build's or a framework's are.
import { randomBytes } from 'node:crypto';

const STYLE = `<style>
  body { margin: 0; font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff }
  header { padding: 12px 24px; background: #24413a; color: #fff; font-weight: 600 }
  main { display: block; padding: 8px 24px }
  h1 { margin: 12px 0; font-size: 24px }
  h2, p { margin: 4px 0; font-size: inherit }
  a { color: #24413a }
  label { display: block; margin: 10px 0 }
  input, select { display: block; width: 220px; padding: 6px; box-sizing: border-box; font: inherit }
  button { margin: 6px 0; padding: 7px 16px; border: 0; border-radius: 4px; background: #24413a; color: #fff; font: inherit }
  iframe { width: 300px; height: 110px; border: 1px solid #ccc }
  .product { display: flex; gap: 24px; margin-bottom: 16px }
  .offer { width: 220px }
  .amount { font-size: 22px; font-weight: 600 }
  .lamps { display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px; margin-bottom: 16px }
  .lamp { padding: 12px; border: 1px solid #ddd; border-radius: 8px }
</style>`;
const LAMP = `<svg width="150" height="150" viewBox="0 0 30 30"><rect width="30" height="30" rx="2" fill="#f3efe6"/>
  <path d="M11 5h8l4 10H7z" fill="#e0a63c"/><path d="M14.3 15h1.4v9H20v1.5H10V24h4.3z" fill="#555"/></svg>`;
const NAMES = 'Aster Birch Cedar Dune Ember Fjord Grove Heath Iris Juniper Kelp Larch Moss Nettle'.split(' ');
const PAGE_SIZE = 6;

const hash = () => `x${randomBytes(3).toString('hex')}1`;
const page = (title, body) => `<title>${title}</title>${STYLE}<header>Lamp &amp; Light</header><main>${body}</main>`;
const serve = (render) => (request, response) =>
  response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
    .end(`<!doctype html>${render(new URL(request.url, 'http://shop').searchParams)}`);

/** `shop` is what it shows, and can be changed. Its `orders` are what it was sent. */
export async function lampShop(rig) {
  const shop = { price: '49.00', viewers: 3, delivery: '4.90', names: [...NAMES], orders: [] };
  const card = (name) =>
    `<div class="lamp css-${hash()}"><h2><a href="/lamps/${name}">${name}</a></h2>
     <p class="price">€${20 + NAMES.indexOf(name)}.00</p><p class="maker">By ${name[0]}. Lund</p></div>`;
  const list = (pager) => (query) => {
    const from = Number(query.get('from'));
    const cards = shop.names.slice(from, from + PAGE_SIZE).map(card);
    const next = from + PAGE_SIZE < shop.names.length ? pager(`?from=${from + PAGE_SIZE}`) : '';
    return page('All lamps', `<h1>All lamps</h1><div class="lamps" id="${hash()}">${cards.join('')}</div>${next}`);
  };
  const site = await rig.site({
    '/lamp': serve(() =>
      page(
        'Desk lamp',
        `<h1>Desk lamp</h1><div class="product">${LAMP}<div class="offer" id="${hash()}">
         <p class="amount css-${hash()}" id="${hash()}">${shop.price} EUR</p><p class="stock">In stock</p>
         <p class="viewers">Seen by ${shop.viewers} people</p><button onclick="document.title = 'bought'">Add to cart</button>
         </div></div><iframe id="${hash()}" src="${site.crossUrl('/delivery')}"></iframe>`,
      ),
    ),
    '/delivery': serve(
      () => `${STYLE}<main><p class="amount">Free returns</p><fee-box></fee-box></main><script>
        document.querySelector('fee-box').attachShadow({ mode: 'closed' }).innerHTML =
          '<p class="amount" onclick="document.title = 1">Delivery ${shop.delivery} EUR</p>'</script>`,
    ),
    '/lamps': serve(list((href) => `<a href="${href}">Next</a>`)),
    '/lampade': serve(list((href) => `<button onclick="location = '${href}'">Ancora lampade</button>`)),
    '/outlet': page(
      'Outlet',
      '<div class="lamps"></div><iframe src="{{crossUrl}}/lampade" style="width: 95%; height: 360px"></iframe>',
    ),
    '/order': page(
      'New order',
      `<h1>New order</h1><form action="/placed"><label>Customer <input name="customer"></label>
       <label>Quantity <input name="quantity"></label><label>Note <input name="note"></label>
       <label>Password <input name="password" type="password" form="none"></label>
       <button>Place the order</button></form><p><a href="/lamps">All lamps</a></p>`,
    ),
    '/placed': serve((query) => {
      shop.orders.push(Object.fromEntries(query));
      return page(
        'Order',
        `<h1>Order</h1><p id="word">Thank you</p><dl><dt>Number<dd>A-${100 + shop.orders.length}</dl>`,
      );
    }),
  });
  return { site, shop };
}
