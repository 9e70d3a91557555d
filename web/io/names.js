// Members' names in messages.

const MOST_LISTED = 5;

/**
 * The first few names in quotes, and how many more there are.
 * @param {string[]} names
 */
export function someOf(names, most = MOST_LISTED) {
  const listed = names.slice(0, most).map((name) => JSON.stringify(name));
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return (listed.join(", ") || "none") + more;
}
