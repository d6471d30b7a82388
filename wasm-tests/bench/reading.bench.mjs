// Main-content extraction beside Readability, on Readability's own test pages. Neither is part of the project:
//   READABILITY_PAGES=…/test/test-pages READABILITY_JS=…/Readability.js scripts/bench reading
import { readdirSync, readFileSync } from 'node:fs';
import { report, withPage } from './measure.mjs';

const { READABILITY_PAGES: pages, READABILITY_JS: library } = process.env;

/** Runs in the page. The words of some markup, with none running on from one block into the next. */
function wordsOf(html) {
  const spaced = html.replace(/<\/?(p|div|li|br|h\d|t[dhr]|d[dt]|pre|blockquote|section|fig\w+)\b/gi, ' $&');
  return new DOMParser().parseFromString(spaced, 'text/html').body.textContent.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The words of `words` that `others` does not have as often. */
function without(words, others) {
  const left = new Map();
  for (const word of others) left.set(word, (left.get(word) ?? 0) + 1);
  return words.filter((word) => !(left.get(word) && left.set(word, left.get(word) - 1)));
}

/** The set keeps a page's title and byline apart from its content, so those count neither for an extractor nor against it. */
function score(given, expected, apart) {
  const surplus = without(given, expected);
  const shared = given.length - surplus.length;
  const found = shared + without(surplus, apart).length;
  return {
    precision: shared / (found || 1),
    recall: shared / expected.length,
    f1: (2 * shared) / (found + expected.length),
  };
}

async function measure(client, site) {
  const evaluate = async (expression) => (await client.json('browser_evaluate', { expression })).result;
  const words = async (html) => (await evaluate(`(${wordsOf})(${html}).join(' ')`)).split(' ');
  const results = { all: [], visible: [] };
  for (const name of readdirSync(pages)) {
    const read = (file) => readFileSync(`${pages}/${name}/${file}`, 'utf8');
    // The pages name real hosts, from which nothing may be loaded.
    const source = read('source.html').replace(/<link\b[^>]*>|<meta[^>]*refresh[^>]*>/gi, '');
    const policy = "default-src 'none'; style-src 'unsafe-inline'";
    const headers = {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy,
      'x-dns-prefetch-control': 'off',
    };
    site.routes[`/${name}`] = (_, response) => response.writeHead(200, headers).end(source);
    await client.call('browser_navigate', { url: site.url(`/${name}`), observe: 'none' });
    const { content } = await client.json('get_page_content', {
      format: 'html',
      content_depth: 'main',
      max_chars: 5e6,
    });
    await client.call('browser_evaluate', {
      expression: `(() => { ${readFileSync(library, 'utf8')}; window.Readability = Readability })(), 1`,
    });
    const ours = await words(JSON.stringify(content));
    const theirs = await words(`new Readability(document.cloneNode(true)).parse()?.content ?? ''`);
    const expected = await words(JSON.stringify(read('expected.html')));
    const { title, byline } = JSON.parse(read('expected-metadata.json'));
    const apart = await words(JSON.stringify(`${title ?? ''} ${byline ?? ''}`));
    const shown = (
      await evaluate(`document.body.checkVisibility({ opacityProperty: true }) ? document.body.innerText : ''`)
    ).toLowerCase();
    const visible = expected.filter((word) => shown.includes(word.toLowerCase()));
    const against = (truth) => ({ tabroost: score(ours, truth, apart), Readability: score(theirs, truth, apart) });
    results.all.push(against(expected));
    if (visible.length) results.visible.push(against(visible));
    const { tabroost, Readability } = results.all.at(-1);
    if (Math.abs(tabroost.f1 - Readability.f1) > 0.02)
      console.log(`${name}: F1 ${tabroost.f1.toFixed(2)} to ${Readability.f1.toFixed(2)}`);
  }
  for (const [words, scores] of Object.entries(results)) {
    console.log(`Against ${words} expected words, on ${scores.length} pages`);
    const mean = (who, figure) => (100 * scores.reduce((sum, result) => sum + result[who][figure], 0)) / scores.length;
    for (const who of ['tabroost', 'Readability'])
      for (const figure of ['precision', 'recall', 'f1']) report(`${who}, ${figure}`, mean(who, figure), '%');
    // We leave out hidden text on purpose.
    const lead = mean('Readability', 'f1') - mean('tabroost', 'f1');
    report("Readability's lead in F1", lead, '%', words === 'visible' ? 0 : undefined);
  }
}

if (pages && library) await withPage({ '/': '' }, measure, { TABROOST_RAW_LANE: '1' });
else console.log('Skipped: set READABILITY_PAGES and READABILITY_JS.');
