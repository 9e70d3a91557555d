/** Of a safetensors header, whose format sets this limit, a zip directory, or a file's names. */
export const MOST_HEADER_BYTES = 100_000_000;
export const MOST_MEMBERS = 1_000_000;

export const MOST_PICKLE_BYTES = 500_000_000;
export const MOST_OPCODES = 10_000_000;
export const MOST_DICTS = 1_000_000;
/** Of one integer, and of the name of a class. */
export const MOST_WORD_BYTES = 1024;
export const MOST_NESTING = 1000;
/** A pickle can name one value many times. This is how many more it may hold than it has opcodes. */
export const MOST_REPEATED_VALUES = 4_000_000;

/** The most that is moved at a time, so that no step needs a second copy of a large tensor. */
export const PIECE_BYTES = 1 << 22;
