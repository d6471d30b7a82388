import { createRoot } from 'react-dom/client';
import Select from 'react-select/creatable';

const note = ({ value }) => {
  window.read = () => value;
};
createRoot(document.getElementById('host')).render(
  <Select aria-label="City" options={[{ label: 'Oslo Airport', value: 'OSL' }]} onChange={note} />,
);
