import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import { mount } from './host.js';

const editor = new Quill(mount('<div id="it"></div>'), { theme: 'snow' });
editor.root.ariaLabel = 'Note';
window.read = () => editor.getContents().ops;
