import Sortable from 'sortablejs';
import { CHORES, mount } from './host.js';

const row = (chore) =>
  `<p style="padding:10px"><i class="handle" style="padding:0 12px;background:gray"></i> <b>${chore}</b></p>`;
const list = mount(`<div id="it">${CHORES.map(row).join('')}</div>`);
Sortable.create(list, { handle: '.handle', animation: 150 });
window.read = () => [...list.children].map((item) => item.textContent.trim());
