/** Of a safetensors header, whose format sets this limit, and of a zip file's directory. */
export const MOST_HEADER_BYTES = 100_000_000;
export const MOST_MEMBERS = 1_000_000;

/** The most that is moved at a time, so that no step needs a second copy of a large tensor. */
export const PIECE_BYTES = 1 << 22;
