import AirDatepicker from 'air-datepicker';
import 'air-datepicker/air-datepicker.css';
import english from 'air-datepicker/locale/en';
import { mount } from './host.js';

// It never reads what is typed into its field.
const picker = new AirDatepicker(mount('<label>Due <input id="it"></label>'), {
  locale: english.default ?? english,
  startDate: new Date(2026, 4, 1),
});
window.read = () => picker.selectedDates[0]?.toLocaleDateString('en-GB');
