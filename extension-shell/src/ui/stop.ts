// The way back from the person's Stop, or from closing Chrome's debugging bar.

import { call } from './core';
import { act, byId } from './elements';
import type { Status } from './status';

export const isStopped = async (): Promise<boolean> => (await call<Status>('person.status')).stopped;

export function setUpResume(): void {
  byId('resume').onclick = () => act(byId('resume'), () => call('person.resume').then(() => ''));
}

export async function showStop(): Promise<void> {
  byId('stopped').hidden = !(await isStopped());
}
