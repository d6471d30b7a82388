// The sign that the page is being recorded, which also stops the recording.

const TAG = 'tabroost-indicator';
const CORNERS = ['auto 12px 12px auto', 'auto auto 12px 12px', '12px 12px auto auto', '12px auto auto 12px'];
const HOST_STYLE = `all:initial;position:fixed;inset:${CORNERS[0]};z-index:2147483647`;
const CONTROLS = 'a[href],button,input,select,textarea,[role=button]';
const BUTTON_STYLE =
  'all:initial;display:block;padding:7px 14px;border:2px solid #fff;border-radius:20px;background:#c5221f;color:#fff;' +
  'font:600 13px system-ui,sans-serif;cursor:pointer;box-shadow:0 1px 6px #0006';

let host: HTMLElement | undefined;
let button: HTMLElement | undefined;
let isPaused = false;

export function showPause(paused: boolean): void {
  isPaused = paused;
  if (!button) return;
  button.textContent = paused ? 'Paused  ·  Stop' : '● REC  ·  Stop';
  button.ariaLabel = paused ? 'The recording is paused. Stop' : 'tabroost is recording. Stop';
  button.style.background = paused ? '#5f6368' : '#c5221f';
}

export const isOnIndicator = (event: Event) => !!host && event.target === host;

function coversControl(sign: HTMLElement): boolean {
  const { left, top, width, height } = sign.getBoundingClientRect();
  return [0.1, 0.3, 0.5, 0.7, 0.9].some((part) => {
    const under = document.elementsFromPoint(left + width * part, top + height / 2).find((hit) => hit !== sign);
    return !!under && (!!under.closest(CONTROLS) || getComputedStyle(under).cursor === 'pointer');
  });
}

/** Pages keep buttons in their corners too, and a click that was meant for one would end the recording. */
function giveWay(sign: HTMLElement): void {
  if (!coversControl(sign)) return;
  for (const corner of [...CORNERS, sign.style.inset]) {
    sign.style.inset = corner;
    if (!coversControl(sign)) return;
  }
}

/** Pages replace their whole content at times, so this may be called again. */
export function showIndicator(): void {
  if (window !== top || !(document.documentElement instanceof HTMLElement)) return;
  if (!host) {
    host = document.createElement(TAG);
    host.style.cssText = HOST_STYLE;
    button = document.createElement('button');
    button.style.cssText = BUTTON_STYLE;
    showPause(isPaused);
    host.attachShadow({ mode: 'closed' }).append(button);
  }
  if (!host.isConnected) document.documentElement.append(host);
  giveWay(host);
}

/** The page may have drawn something under it since. */
export function clearTheWay(): void {
  if (host) giveWay(host);
}

export function hideIndicator(): void {
  host?.remove();
}
