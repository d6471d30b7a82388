// Reads a feed or another XML document, with the browser's own parser.

import type { FeedItem, Xml } from '../../generated/page-types';

const parse = (text: string, type: DOMParserSupportedType) => new DOMParser().parseFromString(text, type);

function itemOf(item: Element): FeedItem {
  const child = (...names: string[]) =>
    names.map((name) => [...item.children].find(({ localName }) => localName === name)).find(Boolean);
  const text = (...names: string[]) => child(...names)?.textContent?.trim() ?? '';
  const link = item.querySelector(':scope > link[href]:is([rel=alternate],:not([rel]))')?.getAttribute('href');
  // A summary is often HTML.
  const summary = parse(text('description', 'summary', 'content'), 'text/html').body.textContent ?? '';
  return { id: text('guid', 'id'), title: text('title'), link: link ?? text('link'), text: summary };
}

function addValues(element: Element, outer: string, values: [string, string][]): void {
  const path = outer ? `${outer}/${element.localName}` : element.localName;
  for (const { name, value } of element.attributes)
    if (!name.startsWith('xmlns')) values.push([`${path}@${name}`, value]);
  const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('');
  if (own.trim() || !(element.childElementCount || element.hasAttributes())) values.push([path, own.trim()]);
  for (const child of element.children) addValues(child, path, values);
}

export function read(text: string): Xml | null {
  const { documentElement: root } = parse(text.trim(), 'application/xml');
  if (root.localName === 'parsererror' || root.querySelector('parsererror')) return null;
  // A feed's own fields say little more than when it was built.
  if (/^(rss|feed|RDF)$/.test(root.localName))
    return { items: [...root.querySelectorAll('item,entry')].map(itemOf), values: [] };
  const values: [string, string][] = [];
  addValues(root, '', values);
  return { items: null, values };
}
