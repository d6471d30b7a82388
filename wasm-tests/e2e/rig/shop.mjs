// A small page with known faults, for the tests of evidence and audits.
import assert from 'node:assert/strict';

export const PAGE = `<html lang="en"><title>The lamp shop</title><meta name="viewport" content="width=device-width">
  <link rel="stylesheet" href="{{crossUrl}}/a.css"><style>img { width: 300px; height: 150px } @media print { p { color: red } }</style>
  <script type="application/ld+json">{"@type":"Store"}</script><script type="application/ld+json">{broken</script>
  <nav><a href="/a">Lamps</a> <a href="#">None</a></nav><main style="height:1500px"><h1>Shop</h1><h3>Desk</h3>
  <img src="/i.svg"><img src="/i.svg" alt=""><button id="mute" onclick="report('mute', 1)"></button></main>
  <script>console.error('oops')</script>`;
export const ROUTES = {
  '/a.css': '@media (min-width: 1px) { p { color: blue } }',
  '/i.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
};
export const HEADINGS = [
  { level: 1, text: 'Shop' },
  { level: 3, text: 'Desk' },
];

export const BROKEN_LD = 'JSON-LD block 2 is not JSON: key must be a string at line 1 column 2.';

/** Takes out a time that a result states, which must be one of the last minutes. */
export function takeTime(owner, key) {
  const age = Date.now() - new Date(owner[key]).getTime();
  assert.ok(age > -1000 && age < 300_000, `${key} is ${owner[key]}`);
  delete owner[key];
  return owner;
}
