// JupyterLab: notebooks and editors in one page, which polls its server.
import fs from 'node:fs';
import path from 'node:path';
import { fromPyPI, serve } from './install.mjs';

export async function start(folder) {
  const program = path.join(fromPyPI('jupyterlab', 'jupyterlab==4.4.10'), 'jupyter-lab');
  const files = path.join(folder, 'files');
  fs.mkdirSync(files);
  const settings = ['--allow-root', '--no-browser', '--IdentityProvider.token=', `--ServerApp.root_dir=${files}`];
  // Each of these would ask another host.
  const offline = [
    '--LabApp.news_url=None',
    '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
    '--LabApp.extension_manager=readonly',
  ];
  const env = { ...process.env, HOME: folder };
  const app = await serve((port) => [program, [...settings, ...offline, '--ip=127.0.0.1', `--port=${port}`], { env }]);
  return { files, ...app };
}
