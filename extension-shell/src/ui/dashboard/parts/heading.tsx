// The top of a page, and the links to its parts.

import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { link } from './route';

interface HeadingProps {
  title: string;
  /** The page above this one, and its title. */
  above?: [string, string];
  under?: ComponentChildren;
  children?: ComponentChildren;
}

/** It takes the focus when its page opens, so that the keyboard and a screen reader start there. */
export function Heading({ title, above, under, children }: HeadingProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  useLayoutEffect(() => {
    document.title = `${title} · tabroost`;
  }, [title]);
  return (
    <div class="row heading">
      <div class="title stack tight">
        {above && (
          <a class="quiet" href={link(above[0])}>
            ← {above[1]}
          </a>
        )}
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {under}
      </div>
      <div class="row">{children}</div>
    </div>
  );
}

export function Parts({
  label,
  base,
  parts,
  current,
}: {
  label: string;
  base: string[];
  parts: string[][];
  current: string;
}) {
  return (
    <nav class="parts" aria-label={label}>
      {parts.map(([name, title]) => (
        <a key={name} href={link(...base, name)} aria-current={name === current ? 'page' : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

/** A page's address is no link unless it is on the web. */
export function SiteLink({ url, children }: { url: string; children?: string }) {
  return /^https?:/.test(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {children ?? bare(url)}
    </a>
  ) : null;
}

export const bare = (url: string): string => url.replace(/^https?:\/\/(www\.)?|\/$/g, '');
