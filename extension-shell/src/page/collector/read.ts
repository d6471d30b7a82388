// A read: the facts of the document, and the records that the core's mirror lacks.

import type { DocumentFacts, ReadOptions, WaitOptions } from '../../generated/page-types';
import { toJson } from '../common/json';
import { setAgentActs } from '../recorder';
import { changes, markDirty } from './changes';
import { takesInput } from './guard';
import { takeHosts, wantsProbe } from './probe';
import { ordinalCount, retire } from './registry';
import { retellSecrets } from './secrets';
import { takeSupplements } from './supplements';
import { unlisted } from './unlisted';
import { firstOf, onEvent, runsCallbacks } from './waiting';
import { encode, recall, takePatch, walk } from './walk';
import { begin, claim, waitForWork } from './work';

const token = crypto.getRandomValues(new Uint32Array(2)).join('-');
let version = 0;

export const optsOut = () =>
  [...document.querySelectorAll('meta[name=crawlio-agent i],meta[name=tabroost i]')].some(
    (meta) => meta.getAttribute('content')?.trim().toLowerCase() === 'disable',
  );

/** Returns JSON that it joins itself, as the records already are JSON. */
export function read(options: ReadOptions): string {
  if (options.have !== version) retellSecrets();
  const recalled = options.have === version ? 'null' : encode(recall());
  for (const element of options.retire.flatMap((ordinal) => retire(ordinal) ?? [])) markDirty(element, false);
  walk(options.whole, options.rendering);
  const patch = encode(takePatch());
  const supplements = takeSupplements(options.have !== version);
  if (options.begin) {
    setAgentActs(true);
    begin(options.begin);
    claim();
  }
  const facts = toJson({
    token,
    version: ++version,
    ordinals: ordinalCount(),
    url: document.URL,
    title: document.title,
    readyState: document.readyState,
    optOut: optsOut(),
    takesInput: takesInput(),
    seesInput: runsCallbacks,
    isPdf: document.contentType === 'application/pdf',
    probe: wantsProbe(),
    unlisted: changes.isActing ? unlisted() : null,
  } satisfies DocumentFacts);
  return `{"facts":${facts},"recalled":${recalled},"patch":${patch},"supplements":${supplements}}`;
}

let latestWait: Promise<string> | undefined;

/**
 * Saves the call that would follow. There is no read if another has come in between, or if it would be the first of a
 * document with more than `mostElements`, or if the document is not parsed within any `loadMs`.
 */
export function waitAndRead(...args: Parameters<typeof readWhenDone>): Promise<string> {
  latestWait = readWhenDone(...args);
  return latestWait;
}

/** For a probe that is sent while `waitAndRead` still runs. */
export async function hostsAfterRead(): Promise<Element[]> {
  await latestWait;
  return takeHosts();
}

async function readWhenDone(options: WaitOptions, have: number, mostElements: number, loadMs: number): Promise<string> {
  if (loadMs && document.readyState === 'loading') {
    await firstOf(loadMs, onEvent('DOMContentLoaded'));
    if (document.readyState === 'loading') return '[{},null]';
  }
  claim();
  const report = toJson(await waitForWork(options));
  const reads = have === version && (have > 0 || document.getElementsByTagName('*').length <= mostElements);
  return `[${report},${reads ? read({ have, whole: false, rendering: null, retire: [], begin: null }) : null}]`;
}
