import type { JsonText } from '../../generated/page-types';

/** JSON that Rust can parse: half a surrogate pair becomes U+FFFD. */
export function toJson<T>(value: T): JsonText<T> {
  return wellFormed(JSON.stringify(value) ?? 'null');
}

export function wellFormed(json: string): string {
  // JSON.stringify escapes only those surrogates that stand alone.
  return json.includes('\\ud')
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found.length > 2 ? '\ufffd' : found))
    : json;
}
