// Node-RED: an editor of flows, with trays that slide in and a socket that stays open.
import fs from 'node:fs';
import path from 'node:path';
import { fromNpm, serve } from './install.mjs';

export async function start(folder) {
  const program = path.join(fromNpm('node-red', 'node-red@4.0.9'), 'node-red');
  // Without a catalogue it asks no other host.
  const settings = {
    uiHost: '127.0.0.1',
    flowFile: 'flows.json',
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  fs.writeFileSync(path.join(folder, 'settings.js'), `module.exports = ${JSON.stringify(settings)}`);
  const app = await serve((port) => [program, ['--userDir', folder, '--port', port]]);
  const flows = async (put) => {
    const options = put && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(put),
    };
    const response = await fetch(app.url('/flows'), options);
    return put ?? response.json();
  };
  return { flows, ...app };
}
