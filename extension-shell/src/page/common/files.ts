// Local files whose bytes have travelled to the page.

export interface Upload {
  name: string;
  mimeType: string;
  base64: string | null;
  /** What a folder holds. Null for a file. */
  inside: Upload[] | null;
}

export function fileOf({ name, mimeType, base64 }: Upload): File {
  const bytes = Uint8Array.from(atob(base64 ?? ''), (char) => char.charCodeAt(0));
  return new File([bytes], name, { type: mimeType });
}
