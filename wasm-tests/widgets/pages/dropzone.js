import { Dropzone } from 'dropzone';
import { mount } from './host.js';

const zone = new Dropzone(mount('<div id="it" style="padding:40px">Scans go here</div>'), {
  url: '/upload',
  clickable: false,
});
window.read = () => zone.files.map((file) => file.fullPath ?? file.name);
