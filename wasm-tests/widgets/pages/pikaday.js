import Pikaday from 'pikaday';
import 'pikaday/css/pikaday.css';
import { mount } from './host.js';

// It takes only day, month and year, says so nowhere, and leaves any other text in its field.
const parse = (text) =>
  /^\d\d\/\d\d\/\d{4}$/.test(text) ? new Date(`${text.split('/').reverse().join('-')}T12:00`) : null;
const picker = new Pikaday({
  field: mount('<label>Due <input id="it"></label>'),
  defaultDate: new Date(2031, 0, 5),
  toString: (date) => date.toLocaleDateString('en-GB'),
  parse,
});
window.read = () => picker.toString();
