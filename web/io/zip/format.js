// What the zip reader and writer share. Names and offsets follow PKWARE's APPNOTE, section 4.3.

/** Each record's signature, and its size before any name, extra field or comment. */
export const LOCAL = { signature: 0x04034b50, size: 30 };
export const CENTRAL = { signature: 0x02014b50, size: 46 };
export const END64 = { signature: 0x06064b50, size: 56 };
export const LOCATOR64 = { signature: 0x07064b50, size: 20 };
export const END = { signature: 0x06054b50, size: 22 };

export const STORED = 0;
export const DEFLATED = 8;
export const ENCRYPTED_FLAG = 1;
export const UTF8_FLAG = 1 << 11;

/** A field that holds one of these has its real value in a zip64 record. */
export const FULL_16 = 0xffff;
export const FULL_32 = 0xffffffff;
export const ZIP64_EXTRA_ID = 1;

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {number} flags
 * @property {number} method
 * @property {number} crc
 * @property {number} size
 * @property {number} packedSize
 * @property {number} offset of its local header
 */
