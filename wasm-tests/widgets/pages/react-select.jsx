import Select from 'react-select';
import { CITIES, render } from './host.js';

let city;
const choose = (option) => {
  city = option.value;
};
render(<Select aria-label="City" options={CITIES.map((label) => ({ label, value: label }))} onChange={choose} />);
window.read = () => city;
