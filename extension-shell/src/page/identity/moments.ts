// The document's records at the moment of a step. The core keeps the last that it was sent, and gets only what differs.

import type { Sighting } from '../../generated/page-types';
import { idOf, live } from '../collector/registry';
import { encode, walk } from '../collector/walk';
import { transparentTexts } from './facts';

let count = 0;

export class Moment {
  readonly number = ++count;
  readonly root: number;
  /** The texts are the collector's own, so a moment costs no copy of them. */
  readonly records = new Map<number, string>();
  readonly transparent: Sighting['transparent'];

  constructor() {
    walk(false, null);
    for (const { id, sent } of live.values()) if (sent) this.records.set(id, sent);
    this.root = idOf(document.documentElement);
    this.transparent = transparentTexts();
  }

  /** What makes this of a mirror that holds `base`, or of an empty one. */
  since(base: Moment | undefined): Sighting['records'] {
    const records = [];
    for (const [id, record] of this.records) if (base?.records.get(id) !== record) records.push(record);
    const removed = [...(base?.records.keys() ?? [])].filter((id) => !this.records.has(id));
    return { base: base?.number ?? 0, moment: this.number, patch: encode({ root: this.root, records, removed }) };
  }
}
