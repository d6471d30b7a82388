import { call } from '../../kit/call';
import { toast } from '../../kit/toast';

type Kind = 'monitor' | 'routine' | 'schedule' | 'channel' | 'recording';

/** Deletes without asking, and offers to undo it. */
export async function remove(kind: Kind, ids: string[], done: string): Promise<void> {
  const deletion = await call<string>('person.delete', { kind, ids });
  toast(done, () => call('person.undo', { deletion }));
}
