// What needs the native host says so, and how to get it.

import { t } from '../../kit/i18n';
import { Note } from '../../kit/layout';

export const NeedsHost = ({ what }: { what: string }) => (
  <Note tone="warn">
    <div class="message stack tight">
      <p>
        <strong>{what}</strong>
      </p>
      <p>
        {t(
          'It is not connected to this browser. Install it as the “Install” page of its manual says, and run this once in a terminal:',
        )}
      </p>
      <pre>tabroost init</pre>
    </div>
  </Note>
);
