// The pixels of a picture, for a monitor that compares how a page looks and for a recorded step.

type Bounds = [x: number, y: number, width: number, height: number];

const SMALL_WIDTH = 640;
const SMALLEST_TILE = 32;
const MOST_TILES = 600;
/** Leaves out the lowest bits of a colour, in which two drawings of one thing may differ. */
const COARSE = 0xf8;

export const bitmapOf = (base64: string, size?: ImageBitmapOptions) =>
  createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]), size);

async function drawn(base64: string, size?: ImageBitmapOptions): Promise<OffscreenCanvasRenderingContext2D> {
  const picture = await bitmapOf(base64, size);
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const context = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(picture, 0, 0);
  picture.close();
  return context;
}

export async function tilesOf(base64: string): Promise<{ bounds: Bounds; sum: string }[]> {
  const context = await drawn(base64);
  const { width, height } = context.canvas;
  let side = SMALLEST_TILE;
  while (Math.ceil(width / side) * Math.ceil(height / side) > MOST_TILES) side *= 2;
  const tiles = [];
  for (let y = 0; y < height; y += side) {
    for (let x = 0; x < width; x += side) {
      const bounds: Bounds = [x, y, Math.min(side, width - x), Math.min(side, height - y)];
      const pixels = context.getImageData(...bounds).data.map((part) => part & COARSE);
      const [sum = 0] = new Uint32Array(await crypto.subtle.digest('SHA-256', pixels));
      tiles.push({ bounds, sum: sum.toString(16) });
    }
  }
  return tiles;
}

/** Gives a JPEG in which the areas are tinted. */
export async function markPicture(base64: string, areas: Bounds[]): Promise<string> {
  const context = await drawn(base64);
  context.fillStyle = 'rgb(255 0 90 / 0.3)';
  for (const area of areas) context.fillRect(...area);
  return asJpeg(context);
}

export async function shrinkPicture(base64: string): Promise<string> {
  return asJpeg(await drawn(base64, { resizeWidth: SMALL_WIDTH, resizeQuality: 'high' }));
}

async function asJpeg(context: OffscreenCanvasRenderingContext2D): Promise<string> {
  return asBase64(await context.canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 }));
}

export async function asBase64(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => reader.addEventListener('loadend', resolve));
  return String(reader.result).replace(/^.*?,/, '');
}
