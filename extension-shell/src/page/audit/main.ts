// The facts behind a page's evidence and its SEO audit.

import type { JsonText, MetaFacts, SeoFacts, VersionFacts } from '../../generated/page-types';
import { toJson } from '../common/json';
import { htmlOf } from '../dom/main';
import { elementsIn, isShown, labelOf, matching, textOf } from './elements';

/** Of links, images and headings. Their totals are given besides. */
const MOST = 10_000;
const MOST_JSON_LD = 1_000_000;
const MOST_HTML = 100_000;
const HEADINGS = 'h1,h2,h3,h4,h5,h6';
/** Chinese and Japanese have no spaces, so each of their characters counts. */
const WORD = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[\p{L}\p{N}][^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]*/gu;

const attribute = (element: Element | null | undefined, name: string) => element?.getAttribute(name) ?? null;

function address(element: Element | null, name = 'href'): string | null {
  const given = attribute(element, name);
  return given === null ? null : (URL.parse(given, element?.baseURI)?.href ?? given).slice(0, 2000);
}

function head(page: Document, all: Element[]) {
  const scripts = matching(all, 'script[type="application/ld+json" i]');
  let room = MOST_JSON_LD;
  const headings = matching(all, HEADINGS);
  return {
    url: document.URL,
    title: page.title.slice(0, 2000),
    metas: [...page.querySelectorAll('meta[content]')].slice(0, 300).flatMap((tag) => {
      const names = new Set(['name', 'property', 'http-equiv'].map((key) => attribute(tag, key)?.toLowerCase()));
      const content = attribute(tag, 'content')?.trim().slice(0, 2000) ?? '';
      return [...names].flatMap((name): [string, string][] => (name ? [[name, content]] : []));
    }),
    canonical: address(page.querySelector('link[rel~=canonical i][href]')),
    jsonLd: scripts.map(({ textContent }) => {
      if (textContent.length > room) return null;
      room -= textContent.length;
      return textContent;
    }),
    headingCount: headings.length,
    headings: headings.slice(0, MOST).map((one) => ({ level: Number(one.localName[1]), text: labelOf(one) })),
  };
}

export function meta(): JsonText<MetaFacts> {
  const all = elementsIn(document);
  const links = matching(all, ':is(nav,[role=navigation]) a[href]').slice(0, 50);
  return toJson({ ...head(document, all), nav: links.map((link) => ({ text: labelOf(link), href: address(link) })) });
}

export function seo(): JsonText<SeoFacts> {
  const all = elementsIn(document);
  const [links, images] = [matching(all, 'a[href]'), matching(all, 'img')];
  const text = document.body ? textOf(document.body, true) : '';
  return toJson({
    ...head(document, all),
    linkCount: links.length,
    links: links.slice(0, MOST).map((link) => ({
      href: address(link),
      // Without its query, as a secret that is cut in two is not recognised.
      written: attribute(link, 'href')?.trim().replace(/\?.*/, '?').slice(0, 40),
      text: labelOf(link),
      rel: attribute(link, 'rel') ?? '',
    })),
    imageCount: images.length,
    images: images.slice(0, MOST).map((image) => ({
      src: address(image, 'src')?.replace(/^(data:[^,]*,).*/s, '$1') ?? null,
      alt: attribute(image, 'alt')?.slice(0, 200) ?? null,
      isLazy: attribute(image, 'loading')?.toLowerCase() === 'lazy',
      hasDimensions: image.hasAttribute('width') && image.hasAttribute('height'),
    })),
    hreflangTags: matching(all, 'link[rel~=alternate i][hreflang]')
      .slice(0, 300)
      .map((link) => ({ lang: attribute(link, 'hreflang'), href: address(link) })),
    microdataCount: matching(all, '[itemscope]:not([itemprop])').length,
    rdfaCount: matching(all, '[typeof]:not([property])').length,
    wordCount: text.match(WORD)?.length ?? 0,
    textLength: text.length,
    htmlLength: document.documentElement.outerHTML.length,
    doctype: document.doctype?.name ?? null,
    lang: attribute(document.documentElement, 'lang')?.trim() || null,
    charset: document.characterSet,
    hasFavicon: matching(all, 'link[rel~=icon i]').length > 0,
  });
}

/** A page that enforces Trusted Types takes no plain text, and may forbid a policy too. A blob needs neither. */
function parse(source: string): Document | Promise<Document> {
  try {
    const policy = Reflect.get(window, 'trustedTypes').createPolicy('tabroost', { createHTML: () => source });
    return new DOMParser().parseFromString(policy.createHTML(''), 'text/html');
  } catch {
    const url = URL.createObjectURL(new Blob([source], { type: 'text/html;charset=utf-8' }));
    return new Promise<Document>((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open('GET', url);
      request.responseType = 'document';
      request.onload = () => resolve(request.response);
      request.onerror = () => reject(new Error("The page's Content Security Policy forbids parsing its source"));
      request.send();
    }).finally(() => URL.revokeObjectURL(url));
  }
}

/** Of the live document and of `source`, which is parsed without running or loading anything. */
export async function bothVersions(source: string): Promise<JsonText<[VersionFacts, VersionFacts]>> {
  const read = (page: Document, html: string) => {
    const all = elementsIn(page);
    return {
      ...head(page, all),
      linkCount: matching(all, 'a[href]').length,
      textLength: page.body ? textOf(page.body).length : 0,
      html: html.slice(0, MOST_HTML),
      size: html.length,
    };
  };
  return toJson([read(await parse(source), source), read(document, htmlOf(document))]);
}

const ROLES = ['banner', 'complementary', 'contentinfo', 'main', 'navigation', 'search'].map(
  (name) => `[role=${name}]`,
);
const NAMED = ':is([aria-label],[aria-labelledby],[title])';
const LANDMARKS = `${ROLES}, :is(main,nav,aside,search):not([role]), :is(section,form,[role=region],[role=form])${NAMED},
  :is(header,footer):not([role], :is(article,aside,main,nav,section) *)`;

export function accessibility(): string {
  const all = elementsIn(document);
  const exposed = (selector: string) =>
    matching(all, selector).filter((one) => isShown(one) && !one.matches('[aria-hidden=true],[aria-hidden=true] *'));
  const headings = exposed(`:is(${HEADINGS}):not([role]),[role=heading]`);
  const levelOf = (one: Element) => Number(attribute(one, 'aria-level')) || Number(one.localName[1]) || 2;
  return toJson({
    landmarkCount: exposed(LANDMARKS).length,
    imagesWithoutAlt: exposed(`img:not([alt],[role=none],[role=presentation],${NAMED})`).length,
    headingCount: headings.length,
    headingStructure: headings.slice(0, 100).map((one) => ({ level: levelOf(one), text: labelOf(one) })),
  });
}
