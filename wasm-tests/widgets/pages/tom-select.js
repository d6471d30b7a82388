import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';
import { citySelect } from './host.js';

const select = new TomSelect(citySelect());
window.read = () => select.getValue();
