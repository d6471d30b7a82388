// Which number a monitor follows, and when a product is back in stock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fails } from './rig/expect.mjs';
import { Rig } from './rig/index.mjs';
import { watch } from './rig/watching.mjs';

const rig = await Rig.start();
const BELOW = { when: { below: 40 } };
const shop = (main) => `<header>Cart: $12.00</header><main><h1>Kettle</h1>${main}</main>
  <section class="related-products"><p>Teapot $19.00</p></section>`;
const offer = (fields) =>
  `<script type="application/ld+json">${JSON.stringify({ '@type': 'Product', offers: fields })}</script>`;

for (const [name, markup, value, currency = '$'] of [
  [
    'an old price, a saving and a fee',
    '<p><span class="old-price">$80.00</span> $44.99 Save $35</p><p>+ $4.90 shipping</p>',
    44.99,
  ],
  ['instalments', '<p>or 4 payments of $11.25</p><p>$8/mo</p><p>Price: $45.00</p>', 45],
  [
    'cents in a box of their own',
    '<div style="display:flex"><b>$</b><b>1,044</b><b class="price-fraction">99</b></div>',
    1044.99,
  ],
  ['cents after the sign', '<p>statt 59,00 €</p><p>44€<sup>90</sup></p>', 44.9, '€'],
  [
    'a number that the structured data confirms',
    `<p>Basic $30.00</p><p>This one $52.00</p>${offer({ price: '52.00' })}`,
    52,
  ],
  ['structured data that is out of date', `<p>$47.00</p>${offer({ price: 60 })}`, 47],
]) {
  test(`the price is found beside ${name}`, async () => {
    const { follows } = (await watch(rig, shop(markup), BELOW)).monitor;
    assert.deepEqual([follows.value, follows.currency], [value, currency]);
  });
}

test('an unclear number is refused with its candidates, and the chosen one is followed', async () => {
  const plans = (small, large) => shop(`<p>Small $${small}</p><p>Large $${large}</p>`);
  await fails(watch(rig, plans(45, 70), BELOW), 'ambiguous', /45 in "Small \$45", 70 in "Large \$70"/);
  const watched = await watch(rig, plans(45, 70), { ...BELOW, number: 70 });
  assert.deepEqual(await watched.reasons(plans(20, 70)), []);
  assert.deepEqual(await watched.reasons(plans(20, 39)), ['$39 is below 40']);
});

test('when the price goes, or turns into another currency, no other number passes for it', async () => {
  const page = (price) => shop(`<p style="font-size:30px">${price}</p><p>Gift wrap $3</p>`);
  const watched = await watch(rig, page('$45'), BELOW);
  for (const price of ['Sold out', '£35']) {
    assert.deepEqual([await watched.show(page(price)), watched.monitor.health], [[], 'missing']);
  }
});

for (const [name, gone, back, options] of [
  ['words', shop('<p>Ausverkauft</p>'), shop('<p>Lieferbar</p>')],
  ['a disabled button', shop('<button disabled>Add to cart</button>'), shop('<button>Add to cart</button>')],
  [
    'structured data',
    shop(offer({ availability: 'https://schema.org/OutOfStock' })),
    shop(offer({ availability: 'InStock' })),
  ],
  [
    'a class on one size',
    '<i id="xl" class="size is-sold-out">XL</i>',
    '<i id="xl" class="size">XL</i>',
    { selector: '#xl' },
  ],
]) {
  test(`back in stock is told by ${name}`, async () => {
    const watched = await watch(rig, gone, { when: { inStock: true }, ...options });
    assert.equal(watched.monitor.conditionHolds, false);
    assert.deepEqual(await watched.reasons(back), ['it is back in stock']);
  });
}
