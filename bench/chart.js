// Draws the copy benchmark: for each layout, the product and its best peer on a log scale. The
// chart has its own background, so it stays readable where a page's theme is not the system's.
/** @import { Row } from "./types.js" */
import { bestPeer, meanOf, overMemcpy, peerOverMemcpy, peersIn, ratiosOf } from "./figures.js";

const WIDTH = 860;
const PLOT = { left: 300, right: WIDTH - 130, top: 92 };
const ROW_HEIGHT = 24;
const NUMBER_WIDTH = 32;

const STYLE = `
svg { --paper: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d8dee4; --ours: #0969da; --peer: #bc4c00 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #e6edf3; --faint: #9198a1; --rule: #30363d; --ours: #58a6ff; --peer: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink); dominant-baseline: central }
line { stroke: var(--rule) }
.paper { fill: var(--paper) } .faint { fill: var(--faint) } .ours { fill: var(--ours) } .peer { fill: var(--peer) }
.gap { stroke-width: 3 } .memcpy { stroke: var(--faint) }
.end { text-anchor: end } .middle { text-anchor: middle } .bold { font-weight: 600 } .title { font-size: 17px }
.ours, .peer { paint-order: stroke; stroke: var(--paper); stroke-width: 3 }`;

/** @type {(x: number, y: number, classes: string, content: string) => string} */
const text = (x, y, classes, content) =>
  `<text x="${x}" y="${y}" class="${classes}">${content}</text>`;
/** @type {(x1: number, y1: number, x2: number, y2: number, classes: string) => string} */
const line = (x1, y1, x2, y2, classes) =>
  `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" class="${classes}"/>`;
/** @type {(x: number, y: number) => string} */
const dot = (x, y) => `<circle cx="${x}" cy="${y}" r="5" class="ours"/>`;
/** @type {(x: number, y: number) => string} */
const diamond = (x, y) => `<path d="M${x} ${y - 6}l6 6-6 6-6-6z" class="peer"/>`;
/** @type {(x: number, y: number, onLeft: boolean, classes: string, content: string) => string} */
const label = (x, y, onLeft, classes, content) =>
  onLeft ? text(x - 11, y, `end ${classes}`, content) : text(x + 11, y, classes, content);
/** @param {number} ratio */
const short = (ratio) => ratio.toFixed(ratio < 10 ? 1 : 0);

/** @param {Row[]} rows */
export function drawChart(rows) {
  const ratios = [...ratiosOf(rows, overMemcpy), ...ratiosOf(rows, peerOverMemcpy)];
  const least = Math.min(1, ...ratios) / 1.5;
  const most = Math.max(...ratios);
  /** @param {number} ratio */
  const x = (ratio) =>
    Math.round(
      PLOT.left + ((PLOT.right - PLOT.left) * Math.log(ratio / least)) / Math.log(most / least),
    );
  const marks = [
    ...rows.map(({ name, times }) => ({
      name,
      ours: overMemcpy(times),
      peer: peerOverMemcpy(times),
      peerName: peersIn(times).find((peer) => times[peer] === bestPeer(times)),
      weight: "",
    })),
    {
      name: "Geometric mean",
      ours: meanOf(rows, overMemcpy),
      peer: meanOf(rows, peerOverMemcpy),
      peerName: "",
      weight: "bold",
    },
  ];
  const bottom = PLOT.top + marks.length * ROW_HEIGHT;
  const ticks = [1, 2, 5, 10, 20, 50, 100, 200].filter((tick) => tick <= most);
  const title = "Time to make a view dense, in multiples of memcpy (less is better)";
  const parts = [
    `<title>${title}</title>`,
    `<style>${STYLE}</style>`,
    `<rect width="100%" height="100%" rx="8" class="paper"/>`,
    text(20, 26, "title bold", title),
    dot(26, 54) + text(38, 54, "", "stridewise"),
    diamond(136, 54) + text(148, 54, "", "the fastest JavaScript peer on that layout"),
    ...ticks.map(
      (tick) =>
        line(x(tick), PLOT.top - 12, x(tick), bottom - 8, tick === 1 ? "memcpy" : "") +
        text(x(tick), bottom + 6, "faint middle", `${tick}x`),
    ),
    ...marks.map(({ name, ours, peer, peerName, weight }, i) => {
      const y = PLOT.top + i * ROW_HEIGHT;
      return [
        text(PLOT.left - 14, y, `end ${weight}`, name),
        line(x(ours), y, x(peer), y, "gap"),
        diamond(x(peer), y),
        dot(x(ours), y),
        label(x(ours), y, ours <= peer, `ours ${weight}`, short(ours)),
        // On the left, a winning peer's long label would run into the layout's name.
        label(
          ours > peer ? x(ours) + NUMBER_WIDTH : x(peer),
          y,
          false,
          `peer ${weight}`,
          `${short(peer)} ${peerName}`,
        ),
      ].join("");
    }),
  ];
  const size = `width="${WIDTH}" height="${bottom + 28}" viewBox="0 0 ${WIDTH} ${bottom + 28}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} role="img">\n${parts.join("\n")}\n</svg>\n`;
}
