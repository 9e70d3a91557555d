/** Less work than this, in bytes, is over before a progress line would help. */
const LONG_WORK = 64e6;

/**
 * Shows progress as one changing line on a terminal, and as a line for each tenth in a log.
 * @param {{isTTY?: boolean, write(text: string): unknown}} stream
 */
export function progressOn(stream) {
  const step = stream.isTTY ? 1 : 10;
  let shown = 0;
  return {
    /**
     * @param {number} done
     * @param {number} total
     */
    update(done, total) {
      const percent = Math.min(100, step * Math.floor((100 * done) / total / step));
      if (total < LONG_WORK || percent <= shown) return;
      shown = percent;
      stream.write(stream.isTTY ? `\rconverting: ${percent}%` : `converting: ${percent}%\n`);
    },
    clear() {
      if (stream.isTTY && shown > 0) stream.write("\r\x1b[K");
    },
  };
}
