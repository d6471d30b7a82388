import noUiSlider from 'nouislider';
import 'nouislider/dist/nouislider.css';
import { mount } from './host.js';

const options = { start: 10, step: 1, range: { min: 0, max: 80 }, handleAttributes: [{ 'aria-label': 'Heat' }] };
const track = mount('<div id="it" style="margin:30px"></div>');
const slider = noUiSlider.create(track, { ...options, keyboardSupport: !location.search });
window.read = () => Number(slider.get());
