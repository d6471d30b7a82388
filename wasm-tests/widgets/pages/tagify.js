import Tagify from '@yaireo/tagify';
import '@yaireo/tagify/dist/tagify.css';
import { mount } from './host.js';

const tags = new Tagify(mount('<input id="it">'));
window.read = () => tags.value.map(({ value }) => value);
