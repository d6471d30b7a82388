import IMask from 'imask';
import { mount } from './host.js';

const mask = IMask(mount('<label>Ticket <input id="it"></label>'), { mask: 'aa-000/000' });
window.read = () => mask.value;
