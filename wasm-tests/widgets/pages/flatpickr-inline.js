import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import { mount } from './host.js';

const calendar = flatpickr(mount('<div id="it"></div>'), { inline: true, defaultDate: '2031-01-10' });
window.read = () => calendar.formatDate(calendar.selectedDates[0], 'Y-m-d');
