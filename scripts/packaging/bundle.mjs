// Prints the manifest of a Claude Desktop bundle.
//   node bundle.mjs VERSION PLATFORM
import { about } from './about.mjs';

const [version, platform] = process.argv.slice(2);
const [system] = platform.split('-');
const binary = `server/tabroost${system === 'win32' ? '.exe' : ''}`;

const manifest = {
  manifest_version: '0.3',
  ...about(version),
  long_description:
    'One step is left after installing. Open chrome://extensions, turn on Developer mode, click "Load unpacked" and ' +
    'choose the folder .tabroost/extension in your home folder.',
  author: { name: 'tabroost' },
  icon: 'icon.png',
  server: {
    type: 'binary',
    entry_point: binary,
    mcp_config: { command: `\${__dirname}/${binary}`, args: ['--register'] },
  },
  tools_generated: true,
  compatibility: { platforms: [system] },
};
console.log(JSON.stringify(manifest, null, 2));
