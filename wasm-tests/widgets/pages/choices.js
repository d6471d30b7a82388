import Choices from 'choices.js';
import 'choices.js/public/assets/styles/choices.css';
import { citySelect } from './host.js';

const select = new Choices(citySelect());
window.read = () => select.getValue(true);
