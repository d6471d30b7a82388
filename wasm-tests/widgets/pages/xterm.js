import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { host } from './host.js';

const terminal = new Terminal({ cols: 40 });
let keys = '';
terminal.open(host);
terminal.onData((data) => {
  keys += data;
  terminal.write(data);
});
window.read = () => keys;
