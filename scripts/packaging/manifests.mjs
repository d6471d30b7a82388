// Writes the manifests of the npm package, which is also an Agent Plugin, and its entry for the MCP registry. Readies the
// extension for a store.
//   node manifests.mjs PACKAGE_DIR EXTENSION_DIR OUT_DIR
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { about } from './about.mjs';

const [npm, extension, out] = process.argv.slice(2);
const write = (folder, name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value, null, 2)}\n`);

// A store refuses a key, as it signs with its own; and the stamp is for folders that tabroost keeps current.
const { key: _, ...manifest } = JSON.parse(readFileSync(join(extension, 'manifest.json'), 'utf8'));
write(extension, 'manifest.json', manifest);
rmSync(join(extension, 'build-id'));

const schemas = 'https://agent-plugins.org/schemas/1.0.0';
const facts = about(manifest.version);
// npm publishes only from the repository that a package names, and the registry gives names under its owner.
const repository = process.env.GITHUB_REPOSITORY ?? 'OWNER/tabroost';
const [url, mcpName] = [`https://github.com/${repository}`, `io.github.${repository}`];
write(npm, 'package.json', {
  ...facts,
  mcpName,
  repository: { type: 'git', url: `git+${url}.git` },
  bin: { tabroost: 'bin/tabroost.mjs' },
  engines: { node: '>=18' },
});
write(out, 'server.json', {
  $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
  name: mcpName,
  description: facts.description,
  version: facts.version,
  repository: { url, source: 'github' },
  packages: [
    {
      registryType: 'npm',
      identifier: facts.name,
      version: facts.version,
      transport: { type: 'stdio' },
      packageArguments: [{ type: 'positional', value: '--register' }],
    },
  ],
});
write(npm, 'plugin.json', { $schema: `${schemas}/plugin.schema.json`, ...facts });
write(npm, 'mcp.json', {
  $schema: `${schemas}/mcp.schema.json`,
  mcpServers: { tabroost: { type: 'stdio', command: 'node', args: [`\${PLUGIN_ROOT}/bin/tabroost.mjs`] } },
});
