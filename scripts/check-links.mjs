// Fails if a relative link or an #anchor in a Markdown file leads nowhere. Links to other sites are not checked.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** The file's lines, with those of fenced code blocks left empty. */
function proseOf(file) {
  const blank = (block) => block.replace(/[^\n]/g, '');
  const text = readFileSync(file, 'utf8');
  return text.replace(/^ *(`{3,})[\s\S]*?^ *\1/gm, blank).split('\n');
}

/** The anchors that GitHub gives the file's headings. A repeated heading gets -1, -2 and so on. */
function anchorsOf(file) {
  const anchors = new Set();
  for (const line of proseOf(file)) {
    const heading = /^#+ (.*)/.exec(line)?.[1].trim().toLowerCase();
    if (!heading) continue;
    const slug = heading.replace(/[^\p{L}\p{N}_ -]/gu, '').replaceAll(' ', '-');
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

function leadsSomewhere(file, link) {
  const [path, anchor] = link.split('#').map(decodeURIComponent);
  const target = path ? join(dirname(file), path) : file;
  return existsSync(target) && (!anchor || !target.endsWith('.md') || anchorsOf(target).has(anchor));
}

const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '*.md'];
for (const file of execFileSync('git', listing, { encoding: 'utf8' }).split('\0').filter(existsSync)) {
  for (const [index, line] of proseOf(file).entries()) {
    for (const [, link] of line.replace(/`[^`]*`/g, '').matchAll(/\]\(([^)\s]+)[^)]*\)/g)) {
      if (/^[a-z][a-z0-9+.-]*:/i.test(link) || leadsSomewhere(file, link)) continue;
      console.error(`${file}:${index + 1}: ${link} leads nowhere`);
      process.exitCode = 1;
    }
  }
}
