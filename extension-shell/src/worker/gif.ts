// Joins a video's frames into an animated GIF.

import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import { asBase64, bitmapOf } from './pictures';

interface Frame {
  /** A picture, as base64. */
  data: string;
  /** In the picture's pixels. */
  click: [number, number] | null;
  ms: number;
}

const MAX_WIDTH = 1280;
const RING_RADIUS = 16;
/** The palette's last entry leaves a pixel as the frame before had it, which keeps the file small. */
const UNCHANGED = 255;

function drawRing(context: OffscreenCanvasRenderingContext2D, x: number, y: number): void {
  context.beginPath();
  context.arc(x, y, RING_RADIUS, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: 'rgb(255 0 90 / 0.25)', strokeStyle: '#ff005a', lineWidth: 4 });
  context.fill();
  context.stroke();
}

export async function makeGif(frames: Frame[]): Promise<{ data: string }> {
  const gif = GIFEncoder();
  let context: OffscreenCanvasRenderingContext2D | null = null;
  let before: Uint32Array | undefined;
  for (const { data, click, ms } of frames) {
    const picture = await bitmapOf(data);
    const size = Math.min(1, MAX_WIDTH / picture.width);
    context ??= new OffscreenCanvas(picture.width * size, picture.height * size).getContext('2d', {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    const { width, height } = context.canvas;
    const scale = Math.min(width / picture.width, height / picture.height);
    context.fillStyle = '#000';
    context.fillRect(0, 0, width, height);
    context.drawImage(picture, 0, 0, picture.width * scale, picture.height * scale);
    picture.close();
    if (click) drawRing(context, click[0] * scale, click[1] * scale);

    const pixels = context.getImageData(0, 0, width, height).data;
    const palette = quantize(pixels, UNCHANGED);
    const [indexes, now] = [applyPalette(pixels, palette), new Uint32Array(pixels.buffer)];
    for (let at = 0; before && at < now.length; at++) if (now[at] === before[at]) indexes[at] = UNCHANGED;
    while (palette.length <= UNCHANGED) palette.push([0, 0, 0]);
    const options = { palette, delay: ms, transparent: !!before, transparentIndex: UNCHANGED, dispose: 1 };
    gif.writeFrame(indexes, width, height, options);
    before = now;
  }
  gif.finish();
  return { data: await asBase64(new Blob([gif.bytes()])) };
}
