// Fails if the product's source spells out more than a few CDP methods and events. Calls and events go through the
// generated types of ext-wasm/cdp, so a name in a string is only for a message or an example.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const MOST = 10;
const PACKAGE = 'extension-shell/node_modules/devtools-protocol/json';

const names = new Set(
  ['browser', 'js']
    .flatMap((part) => JSON.parse(readFileSync(`${PACKAGE}/${part}_protocol.json`)).domains)
    .flatMap(({ domain, commands = [], events = [] }) => [...commands, ...events].map((it) => `${domain}.${it.name}`)),
);
const sources = execFileSync('git', ['ls-files', '*.rs', '*.ts'], { encoding: 'utf8' })
  .split('\n')
  .filter((file) => file && !/(^|\/)(generated|tests|wasm-tests|fakes)\//.test(file));
// Outside comments, only a string can hold such a name.
const found = sources.flatMap((file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line, at) => {
      const words = /^\s*(\/\/|\/?\*[* ])/.test(line) ? [] : (line.match(/\b[A-Z]\w+\.[a-z]\w+/g) ?? []);
      return words.filter((word) => names.has(word)).map((name) => `${file}:${at + 1}: ${name}`);
    }),
);
if (found.length > MOST) {
  console.error(`${found.join('\n')}\nAt most ${MOST} CDP names may be strings. Use the types of ext-wasm/cdp.`);
  process.exitCode = 1;
}
