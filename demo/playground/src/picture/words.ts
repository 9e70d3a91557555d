// Numbers and names as the page writes them.
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function bytes(count: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, count)) / 10));
  const scaled = count / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0))} ${UNITS[power]}`;
}

export const tuple = (items: readonly number[]) =>
  `(${items.join(", ")}${items.length === 1 ? "," : ""})`;

export const signed = (value: number) => (value < 0 ? `−${-value}` : `+${value}`);

export const plural = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const clipped = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Keeps the end, which is what tells `net.fc.weight` from `net.fc.bias`. */
export const clippedPath = (path: string, length: number) =>
  path.length > length ? `…${path.slice(1 - length)}` : path;

export const elementName = (name: string, index: readonly number[]) =>
  index.length > 0 ? `${name}[${index.join(", ")}]` : name;
