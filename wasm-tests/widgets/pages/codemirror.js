import { basicSetup, EditorView } from 'codemirror';
import { host } from './host.js';

const label = EditorView.contentAttributes.of({ 'aria-label': 'Script' });
const editor = new EditorView({ doc: 'old()', extensions: [basicSetup, label], parent: host });
window.read = () => editor.state.doc.toString();
