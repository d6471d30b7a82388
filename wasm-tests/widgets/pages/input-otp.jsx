import { OTPInput } from 'input-otp';
import { render } from './host.js';

let code;
const keep = (value) => {
  code = value;
};
const boxes = ({ slots }) => <p style={{ height: 40 }}>{slots.map(({ char }) => char ?? '_').join(' ')}</p>;
render(<OTPInput aria-label="Code" maxLength={6} onComplete={keep} render={boxes} />);
window.read = () => code;
