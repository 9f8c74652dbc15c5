// An image that the API refuses stays in the transcript, and would fail every later request of its conversation.
import { imageMeta } from 'image-meta';
import { IMAGE_TYPES, type ImageBlock } from '../../content.js';

const MAX_IMAGES = 8;
const MAX_BASE64_CHARS = 2_800_000;
/** The API takes 8000, but only this once a request has more than 20 images, as any conversation may come to. */
const MAX_PIXELS = 2000;

/** How a file of each type begins, and how to tell that it was not cut short. */
const FORMATS: Record<(typeof IMAGE_TYPES)[number], { start: RegExp; isWhole(bytes: Buffer): boolean }> = {
  'image/jpeg': { start: /^ffd8ff/, isWhole: (bytes) => lastOf(bytes, 'ffd9') > lastOf(bytes, 'ffda') },
  'image/png': { start: /^89504e470d0a1a0a/, isWhole: (bytes) => lastOf(bytes, '49454e44ae426082') > 0 },
  'image/gif': { start: /^474946383[79]61/, isWhole: (bytes) => bytes.at(-1) === 0x3b },
  'image/webp': { start: /^52494646.{8}57454250/, isWhole: (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8 },
};

const lastOf = (bytes: Buffer, hex: string): number => bytes.lastIndexOf(hex, undefined, 'hex');

function sizeOf(bytes: Buffer): { width: number; height: number } | undefined {
  try {
    const size = imageMeta(bytes);
    return size.width > 0 && size.height > 0 ? size : undefined;
  } catch {
    return undefined;
  }
}

/** The image as the API takes it, or else why it cannot join those `taken`. Its bytes decide its type. */
export function imageOf(base64: string, taken: readonly ImageBlock[]): ImageBlock | string {
  if (/[^\w+/=\s-]/.test(base64)) return 'its data is not base64';
  const bytes = Buffer.from(base64, 'base64');
  const start = bytes.toString('hex', 0, 12);
  const type = IMAGE_TYPES.find((one) => FORMATS[one].start.test(start));
  if (!type) return 'it is not a JPEG, PNG, GIF or WebP image';
  if (taken.length >= MAX_IMAGES) return `a result holds at most ${MAX_IMAGES} images`;
  // Written again, since Node reads line breaks and missing padding, and the API may not.
  const data = bytes.toString('base64');
  if (taken.reduce((chars, { source }) => chars + source.data.length, data.length) > MAX_BASE64_CHARS) {
    return 'the images of a result may hold about 2 MB in all';
  }
  const size = sizeOf(bytes);
  if (!size || !FORMATS[type].isWhole(bytes)) return 'it is damaged';
  if (Math.max(size.width, size.height) > MAX_PIXELS) {
    return `it is ${size.width} by ${size.height} pixels, and a side may have at most ${MAX_PIXELS}`;
  }
  return { type: 'image', source: { type: 'base64', media_type: type, data } };
}
