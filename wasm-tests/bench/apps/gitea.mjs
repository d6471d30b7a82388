// Gitea: a code forge, with one repository.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fromCondaForge, run, serve } from './install.mjs';

export const PASSWORD = 'tall-Ladder-64';

export async function start(folder) {
  const bin = fromCondaForge('gitea', 'gitea=1.25.5');
  const env = { ...process.env, GITEA_WORK_DIR: folder, HOME: folder, PATH: `${bin}:${process.env.PATH}` };
  const app = await serve((port) => {
    const settings = {
      '': { RUN_USER: os.userInfo().username, I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: true },
      server: { HTTP_ADDR: '127.0.0.1', HTTP_PORT: port, DOMAIN: '127.0.0.1', DISABLE_SSH: true, OFFLINE_MODE: true },
      database: { DB_TYPE: 'sqlite3' },
      security: { INSTALL_LOCK: true },
      'cron.update_checker': { ENABLED: false },
    };
    const section = ([name, values]) => [
      name && `[${name}]`,
      ...Object.entries(values).map((pair) => pair.join(' = ')),
    ];
    fs.mkdirSync(path.join(folder, 'custom/conf'), { recursive: true });
    fs.writeFileSync(path.join(folder, 'custom/conf/app.ini'), Object.entries(settings).flatMap(section).join('\n'));
    run('gitea', ['migrate'], { env });
    const user = ['--username', 'crew', '--password', PASSWORD, '--email', 'crew@example.org'];
    run('gitea', ['admin', 'user', 'create', ...user, '--must-change-password=false'], { env });
    return ['gitea', ['web'], { env }];
  });
  const headers = { authorization: `Basic ${btoa(`crew:${PASSWORD}`)}`, 'content-type': 'application/json' };
  const api = async (place, body) =>
    (
      await fetch(app.url(`/api/v1${place}`), { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) })
    ).json();
  await api('/user/repos', { name: 'boat', auto_init: true });
  for (let count = 1; count <= 20; count++) await api('/repos/crew/boat/issues', { title: `Repair number ${count}` });
  return { api, ...app };
}
