// Styles, fonts and permissions.

import type { Collector } from '../collector/main';

declare const tabroost: Collector;

export const isSecure = () => isSecureContext;
export const mayLocate = async () => (await navigator.permissions.query({ name: 'geolocation' })).state;

export function computedStyle(id: number, wanted: string[]) {
  const element = tabroost.element(id);
  if (!element) return null;
  const style = getComputedStyle(element);
  const dashed = (name: string) => (name.startsWith('--') ? name : name.replace(/[A-Z]/g, '-$&').toLowerCase());
  const names = wanted.length ? wanted : [...style];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(dashed(name)) || null]));
}

const unquoted = (family: string) => family.replace(/^["']|["']$/g, '');

/** By address, the stylesheets that an earlier call could not read. */
type Texts = Record<string, string>;

/** Visits every rule of the document. Returns the addresses of the sheets that it may not read. */
function eachRule(texts: Texts, visit: (rule: CSSRule, base: string) => void): string[] {
  const seen = new Set<string>();
  const unread: string[] = [];
  const readRules = (list: CSSRuleList, base: string) => {
    for (const rule of list) {
      visit(rule, base);
      if (rule instanceof CSSImportRule && rule.styleSheet) readSheet(rule.styleSheet);
      else if (rule instanceof CSSGroupingRule) readRules(rule.cssRules, base);
    }
  };
  const readText = (url: string) => {
    const text = texts[url];
    if (seen.has(url)) return;
    seen.add(url);
    if (text === undefined) return void unread.push(url);
    // A constructed sheet drops its imports.
    for (const [, address = ''] of text.matchAll(/@import\s*(?:url\()?\s*["']?([^"')\s]+)/g)) {
      readText(URL.parse(address, url)?.href ?? url);
    }
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text.replace(/@import\s*(?:url\([^)]*\)|"[^"]*"|'[^']*')[^;]*;/g, ''));
    readRules(sheet.cssRules, url);
  };
  const readSheet = (sheet: CSSStyleSheet) => {
    try {
      readRules(sheet.cssRules, sheet.href ?? document.baseURI);
    } catch {
      readText(sheet.href ?? '');
    }
  };
  [...document.styleSheets, ...document.adoptedStyleSheets].forEach(readSheet);
  return unread;
}

export function mobile(_: null, texts: Texts) {
  let mediaQueryCount = 0;
  const unread = eachRule(texts, (rule) => {
    if (rule instanceof CSSMediaRule) mediaQueryCount += 1;
  });
  const viewport = document.querySelector('meta[name=viewport i]');
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  return {
    hasViewportMeta: !!viewport,
    viewportContent: viewport?.getAttribute('content') ?? null,
    mediaQueryCount,
    isOverflowing: scrollWidth > clientWidth,
    unread,
  };
}

export function fonts(selectors: string[], texts: Texts) {
  const rules: object[] = [];
  const unread = eachRule(texts, (rule, base) => {
    if (rule instanceof CSSFontFaceRule) {
      const get = (name: string, usual = 'normal') => rule.style.getPropertyValue(name) || usual;
      const [family, src, unicodeRange] = [
        unquoted(get('font-family')),
        get('src', ''),
        get('unicode-range', 'U+0-10FFFF'),
      ];
      const [weight, style, display] = [get('font-weight'), get('font-style'), get('font-display', 'auto')];
      rules.push({ family, src: src.replace(/(;base64,)[^")]*/g, '$1'), base, weight, style, display, unicodeRange });
    }
  });

  const usage: Record<string, object> = {};
  for (const selector of selectors) {
    try {
      const element = document.querySelector(selector);
      if (!element) continue;
      const { fontFamily, fontSize, fontWeight } = getComputedStyle(element);
      usage[selector] = { fontFamily, fontSize, fontWeight };
    } catch {
      return { badSelector: selector };
    }
  }
  const faces = [...document.fonts].map(({ family, weight, style, stretch, status, unicodeRange }) => {
    return { family: unquoted(family), weight, style, stretch, status, unicodeRange };
  });
  return { faces, rules, unread, usage };
}
