// A stored picture, small until it is pressed.

import { useEffect, useState } from 'preact/hooks';
import { call } from '../../kit/call';
import { t } from '../../kit/i18n';
import { Dialog } from '../../kit/layout';

/** Nothing is shown for one that is no longer kept. */
export function Picture({ id, label, isThumbnail }: { id: string; label: string; isThumbnail?: boolean }) {
  const [source, setSource] = useState('');
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    call<{ data: string }>('get_picture', { pictureId: id }).then(
      ({ data }) => setSource(`data:image/jpeg;base64,${data}`),
      () => setSource(''),
    );
  }, [id]);
  if (!source) return null;
  return (
    <>
      <button
        type="button"
        class={isThumbnail ? 'picture thumbnail' : 'picture'}
        aria-label={t('Enlarge: $1', label)}
        onClick={() => setOpen(true)}
      >
        <img src={source} alt="" />
      </button>
      {isOpen && (
        <Dialog title={label} onClose={() => setOpen(false)}>
          <img class="enlarged" src={source} alt="" />
        </Dialog>
      )}
    </>
  );
}
