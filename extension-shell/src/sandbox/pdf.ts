// Reads a PDF's text with pdf.js, which is loaded only when it is needed.

import type * as PdfJs from 'pdfjs-dist';
import type { TextItem } from 'pdfjs-dist/types/src/display/api';

export type PdfAnswer = { read: { title: string; pages: string[] } } | 'locked' | 'damaged';

const FOLDER = '/pdf.js';
/** A gap of more than this many letters' height parts two columns. */
const COLUMN_GAP = 1.5;

const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

/** The tables by which CJK fonts name their characters. They ship as one file, as each file costs time to install. */
class CharacterMaps {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const maps: Record<string, string> = await (await fetch(`${FOLDER}/cmaps.json`)).json();
    const map = maps[filename];
    if (!map) throw new Error(`There is no ${filename}.`);
    return bytesOf(map);
  }
}

function linesOf(items: TextItem[]): string {
  let text = '';
  let last: TextItem | undefined;
  for (const item of items) {
    const [height, y] = [Math.max(item.height, last?.height ?? 0), item.transform[5]];
    const isUpright = !item.transform[1];
    if (item.str.trim() && last && isUpright && !text.endsWith('\n')) {
      const gap = item.transform[4] - last.transform[4] - last.width;
      if (Math.abs(y - last.transform[5]) > 0.8 * height) text += '\n';
      else if (gap > COLUMN_GAP * height) text = `${text.trimEnd()}\t`;
    }
    text += item.str + (item.hasEOL ? '\n' : '');
    if (item.str.trim()) last = item;
  }
  return text.trim();
}

async function textOf(page: PdfJs.PDFPageProxy): Promise<string> {
  const { items } = await page.getTextContent();
  // What was filled into a form is no part of the page's own text.
  const filled = (await page.getAnnotations()).filter(
    ({ fieldValue, password, hidden }) => fieldValue?.length && !password && !hidden,
  );
  const fields = filled.map(
    ({ fieldName, alternativeText, fieldValue }) => `${alternativeText || fieldName}: ${fieldValue}`,
  );
  return [linesOf(items.filter((item) => 'str' in item)), ...new Set(fields)].join('\n');
}

export async function readPdf(base64: string): Promise<PdfAnswer> {
  const path = `${FOLDER}/pdf.min.mjs`;
  const library: typeof PdfJs = await import(path);
  library.GlobalWorkerOptions.workerSrc = `${FOLDER}/pdf.worker.min.mjs`;
  const options = { isEvalSupported: false, useWorkerFetch: false, BinaryDataFactory: CharacterMaps, verbosity: 0 };
  const loading = library.getDocument({ ...options, data: bytesOf(base64) });
  try {
    const file = await loading.promise;
    const pages = [];
    for (let number = 1; number <= file.numPages; number++) pages.push(await textOf(await file.getPage(number)));
    const { Title: title } = (await file.getMetadata()).info as { Title?: string };
    return { read: { title: title ?? '', pages } };
  } catch (error) {
    return (error as Error).name === 'PasswordException' ? 'locked' : 'damaged';
  } finally {
    await loading.destroy();
  }
}
