import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { fails } from './rig/expect.mjs';
import { Rig, until } from './rig/index.mjs';
import { openOwnPage } from './rig/own-pages.mjs';

const rig = await Rig.start();
const HTML = { 'content-type': 'text/html' };
const answer = (status, headers, body) => (_, response) => response.writeHead(status, headers).end(body);
const links = (...paths) => paths.map((path) => `<a href="${path}">Page</a>`).join(' ');
const reaches = (client, state) =>
  until(`the crawl to be ${state}`, async () => {
    const status = await client.json('get_crawl_status');
    return status.state === state && status;
  });

test('a crawl uses the login, keeps to its bounds, and exports what it read', async () => {
  const forbidden = [];
  const never = (request, response) => forbidden.push(request.url) && response.end();
  const busy = [];
  const tab = await rig.page('<script>document.cookie = "login=1"</script>', {
    '/robots.txt': 'User-agent: *\nDisallow: /\n\nUser-agent: tabroost\nDisallow: /private',
    '/home': `<title>Home</title>${links('/docs/a#top', '/docs/a?utm_source=x', '/busy', '/gone', '/report', '/moved', '/away')}
      ${links('/private', '/logout', '/old/1', '{{crossUrl}}/foreign')}<a href="/x">Sign out</a><a href="/y" data-method="delete">x</a>`,
    '/docs/a': (request, response) =>
      response
        .writeHead(200, HTML)
        .end(
          `<title>A</title><h1>For ${request.headers.cookie?.includes('login=1') ? 'members' : 'guests'}</h1><script>alert(1)</script>`,
        ),
    '/busy': (_, response) =>
      response.writeHead(busy.push(Date.now()) > 1 ? 200 : 429, { ...HTML, 'retry-after': '2' }).end('Calm'),
    '/report': answer(200, { 'content-type': 'text/csv', 'content-disposition': 'attachment' }, 'a,b'),
    '/moved': answer(302, { location: '/logout' }),
    '/away': (_, response) => response.writeHead(302, { location: tab.site.crossUrl('/foreign') }).end(),
    ...Object.fromEntries(['/private', '/logout', '/old/1', '/foreign', '/x', '/y'].map((path) => [path, never])),
  });
  const url = (path) => tab.site.url(path);
  await fails(tab.call('get_crawl_status'), 'not_found', /start_crawl/);
  const { crawlId } = await tab.json('start_crawl', { url: url('/home'), exclude: ['/old/*'], delayMs: 0 });
  const { seq, startedAt, endedAt, ...status } = await reaches(tab, 'completed');
  const counts = { queued: 0, completed: 3, failed: 1, skipped: 8, cancelled: 0 };
  assert.deepEqual(status, {
    crawlId,
    url: url('/home'),
    state: 'completed',
    reason: null,
    counts,
    maxPages: 100,
    maxDepth: null,
    gaps: [status.gaps[0]],
  });
  assert.match(status.gaps[0].reason, /^Links that may act were not followed/);
  assert.ok(startedAt < endedAt && busy[1] - busy[0] >= 2000);
  assert.deepEqual(forbidden, []);

  const {
    urls: [{ crawledAt, ...page }],
    ...paging
  } = await tab.json('get_crawled_urls', { status: 'completed', offset: 1, limit: 1 });
  const linked = { depth: 1, linkedFrom: url('/home') };
  assert.deepEqual(page, {
    url: url('/docs/a'),
    status: 'completed',
    ...linked,
    httpStatus: 200,
    contentType: 'text/html',
    title: 'A',
  });
  assert.deepEqual(paging, { crawlId, total: 3, offset: 1, hasMore: true });
  const [gone] = (await tab.json('get_failed_urls')).urls;
  assert.deepEqual([gone.url, gone.httpStatus, gone.reason], [url('/gone'), 404, 'The server answered HTTP 404.']);
  const { tree } = await tab.json('get_site_tree');
  assert.deepEqual(tree.children[1], {
    name: 'docs',
    children: [{ name: 'a', url: url('/docs/a'), title: 'A', children: [] }],
  });

  tab.site.routes['/gone'] = 'Back';
  await fails(tab.call('recrawl_urls', { urls: ['/logout'] }), 'invalid_param', /may log out/);
  await tab.call('recrawl_urls', { urls: ['/gone'] });
  assert.equal((await reaches(tab, 'completed')).counts.completed, 4);
  assert.equal((await tab.json('get_crawl_status', { since: seq })).changed, true);
  const folder = await tab.json('export_site', { filename: 'site' });
  assert.match(
    readFileSync(`${folder.path}/docs/a.md`, 'utf8'),
    /^---\nversion: 1\nurl: .*\ntitle: "A"\n.*---\n\n# For members\n$/s,
  );
  const { path } = JSON.parse((await rig.cli(['call', 'export_site', '{"format":"jsonl"}', '--json'])).stdout);
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  assert.deepEqual(
    lines.slice(1).map((line) => JSON.parse(line).content),
    ['# For members', 'Calm', 'Back'],
  );
});

test('a crawl judges a link by its evidence, whatever its words', async () => {
  const row = (id) => `<tr><td><a href="/ithi/${id}">Record number ${id}</a><td>Open
    <td><a href="/qoph/${id}">Qoph</a> | <a href="/zorn/${id}">Zorn</a>`;
  const home = `<form method="post"><input type="hidden" name="x" value="k3j4h5g6f7"></form>
    <nav><a href="/ithi/1/plom">Plom</a></nav><table>${row(1)}${row(2)}</table>
    <p><a href="/aa?z=9f86d081884c">Aa</a> <a href="/bb/k3j4h5g6f7">Bb</a> <a href="/cc" data-x-confirm="?">Cc</a>
    <a href="/dd" style="padding: 6px; background: teal">Dd</a> <a href="/ee?ff=/">Ee</a> <a href="/ithi/2/vrak">Vrak</a>
    <a href="/gg"><i class="fa fa-sign-out"></i></a> <a href="/hh" rel="nofollow">Hh</a> <a href="/sent">Sent</a>
    <script>fetch('/ithi/1', { method: 'DELETE' });
      fetch('/ithi/2', { method: 'POST', headers: { 'X-HTTP-Method-Override': 'PUT' } })</script>`;
  const asked = [];
  const page = (request, response) => {
    asked.push(`${request.method} ${request.url}`);
    response
      .writeHead(200, HTML)
      .end(request.url === '/sent' ? '<form method="post"></form><script>document.forms[0].submit()</script>' : 'Page');
  };
  const paths =
    '/ithi/1 /ithi/2 /ithi/1/plom /ithi/2/vrak /qoph/1 /qoph/2 /zorn/1 /zorn/2 /aa /bb/k3j4h5g6f7 /cc /dd /ee /gg /hh /sent';
  const site = await rig.site({ '/': home, ...Object.fromEntries(paths.split(' ').map((path) => [path, page])) });
  const client = await rig.client();
  await client.call('start_crawl', { url: site.url('/'), delayMs: 0 });
  await reaches(client, 'completed');
  assert.deepEqual(asked.sort(), ['GET /ithi/1', 'GET /ithi/1/plom', 'GET /ithi/2', 'GET /sent']);
  assert.equal((await client.json('get_crawled_urls', { status: 'skipped' })).total, 12);
});

test('a crawl tells actions on named records and lone rows from tabs, cards and pagers', async () => {
  const member = (name, id) => `<li><a href="/see/${name}">${name}</a> <a href="/do/${name}/qoph">Qoph</a>
    <a href="/do/zorn/${id}"><svg></svg></a> <a href="/do/${id}/vrak">Ut enim ad minim veniam quis</a>`;
  const home = `<style>.tabs a, .card, [rel] { border: 1px solid; padding: 6px }</style>
    <ul class="tabs"><li><a href="/see/tab">Ithi</a></ul><a class="card" href="/see/card">Plom</a>
    <a rel="next" href="/see/next">Mbele</a> <a class="btn" href="/?page=2">Zaidi</a>
    <ul>${member('ida', 1)}${member('bo', 2)}</ul>
    <p>Request <span><a href="/do/aa?n=7">Aa</a> <a href="/do/bb?n=7">Bb</a></span>
    <p>Or <a class="btn" href="/do/cc">Duis aute irure dolor in velit</a>, <a href="/do/dd" data-remote="true">Dd</a>,
    <a href="/do/ee" onclick="return ask()">Ee</a>, <a href="/do/ff?h=kJhGfDsAqWeRtYuI">Ff</a>,
    <a href="/do/toka/9f86d081884c7d659a2f">Toka</a>`;
  const asked = new Set();
  const page = (request, response) => {
    asked.add(request.url);
    response.writeHead(200, HTML).end(request.url === '/' ? home : 'Page');
  };
  const paths = ['/', ...[...home.matchAll(/href="([^"?]+)/g)].map(([, path]) => path)];
  const [site, client] = [await rig.site(Object.fromEntries(paths.map((path) => [path, page]))), await rig.client()];
  await client.call('start_crawl', { url: site.url('/'), delayMs: 0 });
  await reaches(client, 'completed');
  assert.deepEqual([...asked].sort(), '/ /?page=2 /see/bo /see/card /see/ida /see/next /see/tab'.split(' '));
});

test('a link that gave no sign and acted is told of, none like it is followed, and the login is kept', async () => {
  const asked = [];
  const acting = (headers) => (request, response) => asked.push(request.url) && response.writeHead(302, headers).end();
  const tab = await rig.page('<script>document.cookie = "member=ada"</script>', {
    '/home':
      '<a href="/frob?n=1">One</a> <a href="/frob?n=2">Two</a> <a href="/xyzzy">Three</a> <a href="/last">Four</a>',
    '/frob': acting({ location: '/home' }),
    '/xyzzy': acting({ location: '/', 'set-cookie': 'member=; Max-Age=0' }),
    '/last': (request, response) =>
      response.writeHead(200, HTML).end(`<title>${/member=ada/.test(request.headers.cookie)}</title>`),
  });
  tab.site.routes['/'] = 'Goodbye';
  await tab.call('start_crawl', { url: tab.site.url('/home'), delayMs: 0 });
  const { gaps } = await reaches(tab, 'completed');
  assert.deepEqual(asked, ['/frob?n=1', '/xyzzy']);
  assert.match(JSON.stringify(gaps), /frob\?n=1 was loaded, and may have acted.*xyzzy was loaded, and may have acted/);
  assert.equal((await tab.json('get_crawled_urls', { status: 'completed' })).urls.at(-1).title, 'true');
});

test('a new crawl evicts none that was not exported, and a delete removes only the one that it names', async () => {
  const tab = await rig.page('Only page');
  const ids = [];
  while (ids.length < 6) {
    ids.unshift((await tab.json('extract_site', { delayMs: 0 })).crawlId);
    await reaches(tab, 'completed');
  }
  const listed = async () =>
    (await tab.json('list_crawls')).crawls.filter(({ url }) => url === tab.site.url('/')).map(({ crawlId }) => crawlId);
  assert.deepEqual(await listed(), ids);
  assert.equal((await tab.json('get_crawled_urls', { crawlId: ids[5] })).total, 1);
  await fails(tab.call('delete_crawl'), 'invalid_param', /crawlId/);
  await tab.call('delete_crawl', { crawlId: ids[1] });
  assert.deepEqual(await listed(), ids.toSpliced(1, 1));
});

test("a crawl goes on after a pause, the person's Stop, and the end of the worker and of the browser", async () => {
  // Each page hangs when it is first asked for, so the crawl is always caught in the middle of one.
  const asked = [];
  const slow = ({ url }, response) => {
    if (asked.includes(url)) response.writeHead(200, HTML).end('Page');
    asked.push(url);
  };
  const paths = ['/1', '/2', '/3', '/4', '/5'];
  const tab = await rig.page(links(...paths), Object.fromEntries(paths.map((path) => [path, slow])));
  const hangsAt = (path) => until(`a request for ${path}`, () => asked.includes(path));
  await tab.call('extract_site', { delayMs: 0 });
  await hangsAt('/1');
  await fails(tab.call('extract_site'), 'limit_exceeded', /is running on this site/);
  assert.equal((await tab.json('pause_crawl')).state, 'paused');
  assert.equal((await tab.json('resume_crawl')).state, 'running');
  await hangsAt('/2');
  const popup = await openOwnPage(rig.cdp, 'popup');
  await popup.press('Stop');
  await until(
    'its tab to close',
    async () => (await rig.browser.urls()).filter((url) => url.startsWith(tab.site.url(''))).length === 1,
  );
  await popup.press('Resume');
  await hangsAt('/3');
  await rig.stopWorker();
  await hangsAt('/4');
  await rig.restartBrowser();
  await hangsAt('/5');
  const { state, counts } = await (await rig.client()).json('stop_crawl');
  assert.deepEqual([state, counts], ['stopped', { queued: 0, completed: 5, failed: 0, skipped: 0, cancelled: 1 }]);
});

test('robots.txt is judged by group, and sitemaps are followed through an index and gzip', async () => {
  const robots =
    'User-agent: *\nDisallow: /a\nAllow: /a/b\nCrawl-delay: 2\nUser-agent: Bot\nDisallow: /\nSitemap: /index.xml';
  const tab = await rig.page('', { '/robots.txt': robots, '/sitemap.xml': '<p>Not found</p>' });
  const url = (path) => tab.site.url(path);
  assert.deepEqual(await tab.json('check_robots_txt', { path: '/a/c' }), {
    ...{
      url: url('/robots.txt'),
      found: true,
      status: 200,
      content: robots,
      sitemapUrls: ['/index.xml'],
      userAgents: ['*', 'bot'],
    },
    ...{ group: '*', disallowedPaths: ['/a'], allowedPaths: ['/a/b'], crawlDelay: 2 },
    ...{ path: '/a/c', allowed: false, rule: { allow: false, path: '/a' }, gaps: [] },
  });
  const entries = (tag, ...paths) => paths.map((path) => `<${tag}><loc>${url(path)}</loc></${tag}>`).join('');
  const packed = gzipSync(`<urlset>${entries('url', '/1', '/2')}<url><lastmod>2024-05-01</lastmod></url></urlset>`);
  Object.assign(tab.site.routes, {
    '/index.xml': answer(
      200,
      {},
      `<sitemapindex>${entries('sitemap', '/a.xml.gz', '/cut.xml', '/index.xml')}</sitemapindex>`,
    ),
    '/a.xml.gz': answer(200, { 'content-type': 'application/gzip' }, packed),
    '/cut.xml': answer(200, {}, `<urlset>${entries('url', '/3')}<url><loc>http`),
  });
  const { gaps, sitemaps, ...sitemap } = await tab.json('check_sitemap');
  const sampleUrls = ['/1', '/2', '/3'].map(url);
  assert.deepEqual(sitemap, {
    url: url('/index.xml'),
    found: true,
    urlCount: 3,
    complete: false,
    sampleUrls,
    lastmod: '2024-05-01',
  });
  assert.deepEqual(
    sitemaps.map(({ isIndex, entries }) => [isIndex, entries]),
    [
      [true, 3],
      [false, 2],
      [false, 1],
    ],
  );
  assert.deepEqual(
    gaps.map(({ reason }) => reason),
    [`${url('/cut.xml')} breaks off before its end.`],
  );

  tab.site.routes['/robots.txt'] = answer(503);
  assert.equal((await tab.json('check_robots_txt')).allowed, false);
  await tab.call('extract_site');
  assert.match((await reaches(tab, 'paused')).reason, /robots.txt answered HTTP 503/);
  await tab.call('stop_crawl');
});

test('a capture is stored and read back', async () => {
  const [site, client] = await Promise.all([
    rig.site({ '/': '<title>T</title><script>console.log(1)</script>' }),
    rig.client(),
  ]);
  const made = await client.json('enrich_url', { url: site.url('/') });
  assert.deepEqual([made.title, made.consoleLogCount, made.hasDomSnapshot, made.enrichmentSent], ['T', 1, true, false]);
  const { url, title, framework, capturedAt, networkRequestCount: networkRequests } = made;
  const kept = {
    url,
    title,
    framework,
    capturedAt,
    networkRequests,
    consoleLogs: 1,
    hasDomSnapshot: true,
    hasScreenshot: false,
  };
  assert.deepEqual(await client.json('get_enrichment', { url }), kept);
  assert.deepEqual(await client.json('get_enrichment'), { count: 1, entries: [kept] });
});

test('crawlio.* speaks to the app, and never shows its token', async () => {
  const client = await rig.client({ args: [] });
  const run = (code) => client.json('execute', { code });
  await fails(run('return crawlio.getStatus()'), 'not_connected', /not running/);
  const seen = [];
  const echo = async (request, response) => {
    const { method, url, headers } = request;
    seen.push(`${method} ${url} ${await text(request)}`.trim());
    const isKnown = headers['x-crawlio-mcp-token'] === 'opensesame' && headers.authorization === 'Bearer opensesame';
    const status =
      { '/enrichment/bundle': 404, '/status?since=3': seen.length > 1 ? 200 : 503, '/none': 501 }[url] ?? 200;
    response.writeHead(isKnown ? status : 401, { 'retry-after': '0' }).end('{"echo":"opensesame"}');
  };
  const app = await rig.site(new Proxy({}, { get: () => echo }));
  const folder = `${rig.workspace.dir}/Library/Logs/Crawlio`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/control.port`, `${new URL(app.url()).port}\n`);
  writeFileSync(`${folder}/mcp.token`, 'opensesame\n');
  const { checks } = JSON.parse((await rig.workspace.run(['doctor', '--json'])).stdout);
  assert.deepEqual(checks.find(({ id }) => id === 'crawlio.app').evidence, { port: Number(new URL(app.url()).port) });
  const replies = await run(`return [await crawlio.getStatus(3), await crawlio.api('patch', '/settings', { a: 1 }),
    await crawlio.postEnrichment('u', { framework: {} }), await crawlio.api('GET', '/none').catch((error) => error.status),
    await crawlio.api('GET', '/model').catch((error) => error.problem), (await crawlio.load_project({ id: 'a b' })).echo.length]`);
  const data = { echo: '[REDACTED]' };
  assert.deepEqual(replies, [data, { status: 200, data }, true, 501, 'invalid_param', data.echo.length]);
  assert.deepEqual(seen, [
    'GET /status?since=3',
    'GET /status?since=3',
    'PATCH /settings {"a":1}',
    'POST /enrichment/bundle {"framework":{},"url":"u"}',
    'POST /enrichment/framework {"url":"u","framework":{}}',
    'GET /none',
    'POST /projects/a%20b/load {}',
  ]);
});
