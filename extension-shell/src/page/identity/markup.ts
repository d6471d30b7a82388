// A rich text with its formatting, as one line of text for each block and a few HTML tags. Any other `<` is itself.

import { flatChildren, isElement } from '../collector/dom';

const TAG = /(<\/?(?:[bius]|code|h[1-6]|ul|ol|li|blockquote|a)>|<a href="[^"<>]*">)/;
const BLOCKS = /^(p|div|h[1-6]|ul|ol|li|blockquote|pre|tr|section)$/;

/** The opening tags of what sets an element's text apart. A parsed text has no styles, and an editor may have only those. */
function marksOf(element: Element, outer: string[], host: Element): string[] {
  const [own, base] = [element, host].map((at) =>
    at.isConnected ? at.ownerDocument.defaultView?.getComputedStyle(at) : undefined,
  );
  const parent = element.parentElement && own && getComputedStyle(element.parentElement);
  const isInline = !BLOCKS.test(element.localName) && !element.matches('a');
  const isBold = isInline && own && parent && Number(own.fontWeight) >= 600 && Number(parent.fontWeight) < 600;
  const isItalic =
    isInline && own?.fontStyle === 'italic' && parent?.fontStyle !== 'italic' && base?.fontStyle !== 'italic';
  const lines = isInline ? (own?.textDecorationLine ?? '') : '';
  const found = [
    element.matches('a[href]') && `<a href="${element.getAttribute('href')?.replace(/["<>]/g, encodeURIComponent)}">`,
    (element.matches('b,strong') || isBold) && '<b>',
    (element.matches('i,em') || isItalic) && '<i>',
    (element.matches('u') || (lines.includes('underline') && own?.textDecorationStyle === 'solid')) && '<u>',
    (element.matches('s,strike,del') || lines.includes('line-through')) && '<s>',
    element.matches('code') && '<code>',
  ];
  return [...new Set([...outer, ...found.filter((mark) => typeof mark === 'string')])].sort();
}

/** Some editors draw their own markers, in a list of either tag. */
function listOf(item: Element): string {
  const tag = item.parentElement?.localName === 'ol' ? 'ol' : 'ul';
  if (item.ownerDocument !== document || getComputedStyle(item).listStyleType !== 'none') return tag;
  const drawn = [item, item.firstElementChild].map((at) => at && getComputedStyle(at, '::before').content);
  return drawn.some((content) => content?.includes('counter(')) ? 'ol' : 'ul';
}

function blockOf(element: Element, outer: string[]): string[] {
  if (element.matches('li')) return [listOf(element), 'li'];
  return element.matches('h1,h2,h3,h4,h5,h6,blockquote') ? [element.localName] : outer;
}

const closing = (mark: string) => mark.replace(/^<(\w+).*/, '</$1>');

export function markupOf(editor: Element): string {
  const lines: string[] = [];
  let runs: { text: string; marks: string[] }[] = [];
  const end = (block: string[], evenEmpty: boolean) => {
    const spell = ({ text, marks }: (typeof runs)[number]) =>
      text.replace(/\S(.*\S)?/s, (words) => marks.join('') + words + marks.map(closing).reverse().join(''));
    const line = runs.map(spell).join('').replace(/\s+/g, ' ').trim();
    runs = [];
    if (line) lines.push(block.reduceRight((inner, tag) => `<${tag}>${inner}</${tag}>`, line));
    else if (evenEmpty) lines.push('');
  };
  const walk = (element: Element, marks: string[], block: string[]) => {
    for (const child of flatChildren(element)) {
      if (child instanceof Text) {
        const [text, last] = [child.data.replace(/[\u200b\u2060\ufeff]/g, ''), runs.at(-1)];
        if (last?.marks.join() === marks.join()) last.text += text;
        else if (text) runs.push({ text, marks });
      }
      if (!isElement(child) || child.matches('[contenteditable=false][aria-hidden=true],style,script')) continue;
      const [isBlock, inner] = [BLOCKS.test(child.localName), blockOf(child, block)];
      if (isBlock || child.localName === 'br') end(block, !isBlock);
      walk(child, marksOf(child, marks, editor), inner);
      if (isBlock) end(inner, false);
    }
  };
  walk(editor, [], []);
  end([], false);
  return lines
    .join('\n')
    .replace(/<\/([uo]l)>\n<\1>/g, '\n')
    .trimEnd();
}

export const tagsIn = (markup: string) =>
  markup
    .split(TAG)
    .filter((_, at) => at % 2)
    .join('');

export function htmlOf(markup: string): string {
  const spell = (part: string, at: number) => {
    if (at % 2) return /^<a href="\s*(javascript|data):/i.test(part) ? '<a>' : part;
    return part.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  };
  const lines = markup.split(/\r?\n/).map((line) => line.split(TAG).map(spell).join(''));
  const isBlock = (line: string) => /^<(h\d|[uo]l|li|blockquote)>/.test(line);
  if (lines.length === 1) return lines.join('');
  return lines.map((line) => (isBlock(line) ? line : `<p>${line || '<br>'}</p>`)).join('');
}

/** As `markupOf` would give it for an editor that holds this. */
export const normalised = (markup: string) =>
  markupOf(new DOMParser().parseFromString(htmlOf(markup), 'text/html').body);
