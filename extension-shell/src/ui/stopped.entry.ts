import { isStopped, setUpResume } from './stop';

const REFRESH_MS = 1000;

async function refresh(): Promise<void> {
  if (!(await isStopped())) close();
}

setUpResume();
addEventListener('stale', refresh);
setInterval(refresh, REFRESH_MS);
