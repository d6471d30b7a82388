// Bundles one of the pages in `pages`. Each mounts a widget in `#host`, and sets `window.read` to give its own value.
import { build } from 'esbuild';

const SHELL =
  '<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/page.css"><div id="host" style="width:480px"></div><script src="/page.js"></script>';

/** The page's HTML and its routes, as `rig.page` takes them. */
export async function widgetPage(name) {
  const { outputFiles } = await build({
    absWorkingDir: import.meta.dirname,
    entryPoints: [`./pages/${name}`],
    outfile: 'page.js',
    write: false,
    bundle: true,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'error',
  });
  const route = (ending, type) => (_, response) =>
    response
      .writeHead(200, { 'content-type': `${type}; charset=utf-8` })
      .end(outputFiles.find(({ path }) => path.endsWith(ending))?.text);
  return [
    SHELL,
    { '/page.js': route('.js', 'text/javascript'), '/page.css': route('.css', 'text/css'), '/upload': 'ok' },
  ];
}
