import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import { German } from 'flatpickr/dist/l10n/de.js';
import { mount } from './host.js';

const field = mount('<label>Termin <input id="it"></label>');
flatpickr(field, { locale: German, defaultDate: '10.01.2031', dateFormat: 'd.m.Y' });
window.read = () => field.value;
