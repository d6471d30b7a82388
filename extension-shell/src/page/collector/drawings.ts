// The words that a chart or a canvas offers in place of its picture.

import { isElement } from './dom';

const [MOST_LINES, MAX_LINE] = [200, 300];
const SEEN = { visibilityProperty: true, opacityProperty: true };
const LABELLED = '[aria-label]:is(:not([role]),[role^=graphics]),:not(svg,a)>title';

function labelsIn(chart: Element, isLeaf: boolean): string[] {
  // The parts of a picture that has a name have no lines of their own.
  const parts = [...chart.querySelectorAll(isLeaf ? '[aria-label],:not(svg)>title,text' : LABELLED)];
  return parts.flatMap((part) => {
    const shape = part.localName === 'title' ? part.parentElement : part;
    if (!shape?.checkVisibility(SEEN) || shape.closest('defs,symbol')) return [];
    if (part.localName === 'text' && Number.parseFloat(getComputedStyle(part).fontSize) < 2) return [];
    return part.getAttribute('aria-label') ?? part.textContent ?? [];
  });
}

function fallbackOf(node: Node): string {
  if (!isElement(node)) return node instanceof Text ? node.data.replace(/\s+/g, ' ') : '';
  if (node.matches('script,style,template,[hidden],[aria-hidden=true]')) return '';
  const inner = [...node.childNodes].map(fallbackOf).join('');
  const words = inner.trim() || node.localName === 'canvas' ? inner : (node.getAttribute('aria-label') ?? '');
  if (node.matches('td,th,[role$=cell],[role$=header]')) return `${words.replaceAll('\n', ' ')} | `;
  return node.matches('a,b,i,em,strong,span') ? words : `\n${words}\n`;
}

export function wordsOfDrawing(drawing: Element, isLeaf: boolean): string[] | undefined {
  if (!drawing.firstChild) return undefined;
  const found = drawing.localName === 'canvas' ? fallbackOf(drawing).split('\n') : labelsIn(drawing, isLeaf);
  const lines = found.map((line) => line.replace(/\|\s*$/, '').trim()).filter(Boolean);
  if (!lines.length) return undefined;
  // An icon is no chart.
  const { width, height } = drawing.getBoundingClientRect();
  if (width < 50 || height < 20) return undefined;
  const kept = lines.filter((line) => line.length <= MAX_LINE).slice(0, MOST_LINES);
  return kept.length < lines.length ? [...kept, `… and ${lines.length - kept.length} more`] : kept;
}
