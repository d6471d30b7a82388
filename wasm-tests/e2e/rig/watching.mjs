/** A monitor on a page that a test changes. `show` sets the page, checks it, and returns the alerts that this raised. */
export async function watch(rig, first, options = {}, routes = {}) {
  let current = first;
  const page = (request, response) => {
    const { type = 'text/html', status = 200, headers, body = current } = current.body === undefined ? {} : current;
    const contents = typeof body === 'function' ? body(request) : body;
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers }).end(contents);
  };
  const [site, client] = [await rig.site({ '/page': page, ...routes }), await rig.client()];
  const start = { action: 'start', url: site.url('/page'), intervalMinutes: 600, ...options };
  const { monitor } = await client.json('monitor_page', start);
  const { monitorId } = monitor;
  let told = 0;
  const watching = {
    client,
    site,
    monitor,
    async show(next) {
      current = next;
      Object.assign(watching, await client.json('monitor_page', { action: 'check', monitorId }));
      const alerts = (await client.json('list_alerts', { monitorId })).alerts.slice(told);
      told += alerts.length;
      return alerts;
    },
    reasons: async (next) => (await watching.show(next)).map(({ reason }) => reason),
  };
  return watching;
}
