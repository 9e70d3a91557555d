/** The pattern that an error's message shows, with square brackets around what it underlines. */
export function underlined({ message }) {
  const [, text, carets] = message.split("\n").map((line) => [...line.slice(2)]);
  const part = (start, end) => text.slice(start, end).join("");
  const start = carets.indexOf("^");
  return `${part(0, start)}[${part(start, carets.length)}]${part(carets.length)}`;
}
