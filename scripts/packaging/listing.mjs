// Gathers what a store's listing asks for, and fails if it does not fit the extension or the store's limits.
//   node listing.mjs EXTENSION_DIR OUT_DIR
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const PICTURES = {
  'images/monitor.png': [1280, 800],
  'images/steps.png': [1280, 800],
  'images/rows.png': [1280, 800],
  'images/monitors.png': [1280, 800],
  'images/tile.png': [440, 280],
};

const [extension, out] = process.argv.slice(2);
const doc = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url));
const manifest = JSON.parse(readFileSync(join(extension, 'manifest.json')));
const write = (name, contents) => writeFileSync(join(out, name), contents);
mkdirSync(out, { recursive: true });

// A store's form takes plain text.
const privacy = String(doc('privacy.md')).replace(/\[([^\]]+)\]\([^)]*\)/g, '$1');
const rows = [...privacy.matchAll(/^\| (.*`.*?) \| (.+) \|$/gm)];
const wanted = [...manifest.permissions, ...manifest.optional_permissions, ...manifest.host_permissions];
const reasons = wanted.map((name) => {
  const [, , reason] = rows.find(([, names]) => names.includes(`\`${name}\``)) ?? [];
  assert.ok(reason, `docs/privacy.md gives no reason for the permission ${name}.`);
  return `${name}\n${reason}\n`;
});
assert.ok(manifest.description.length <= 132, "The manifest's description has over 132 characters.");
write('permissions.txt', reasons.join('\n'));
write('privacy.md', privacy);
write('summary.txt', `${manifest.description}\n`);
write('icon.png', readFileSync(join(extension, manifest.icons[128])));

for (const [name, size] of Object.entries(PICTURES)) {
  const png = doc(name);
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], size, `A store takes docs/${name} only at ${size}.`);
  write(basename(name), png);
}
