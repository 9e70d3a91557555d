// The element's styles. They are adopted, not inlined, so a Content Security Policy needs no exception.
/** @import { Theme } from "../index.js" */
import { MONO, SANS } from "../svg/nodes.js";
import { PALETTES } from "../svg/palette.js";

/** @param {Theme} theme */
function colours(theme) {
  const { hues, ...named } = PALETTES[theme];
  const properties = Object.entries(named).map(([name, colour]) => `--${name}: ${colour};`);
  const classes = hues.map((colour, at) => `.${theme} .hue-${at} { --hue: ${colour}; }`);
  return `.${theme} { color-scheme: ${theme}; ${properties.join(" ")} } ${classes.join(" ")}`;
}

export const STYLES = `
${colours("light")}
${colours("dark")}
:host { display: block; font-size: 14px; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
p { margin: 0; }
code { font: 0.95em ${MONO}; font-weight: inherit; }
button { border: 1px solid var(--line); border-radius: 0.5em; background: var(--surface); color: inherit; font: inherit; cursor: pointer; }
button[aria-disabled="true"] { color: var(--edge); cursor: default; }
:focus-visible { outline: 2px solid var(--ink); outline-offset: 1px; }
.view {
  display: flex; flex-direction: column; height: 100%; max-height: inherit; border-radius: inherit;
  background: var(--paper); color: var(--ink); font: 1em / 1.4 ${SANS}; font-variant-ligatures: none;
  --hue: var(--muted);
}
.muted, .aliases, .tally span, small { color: var(--muted); }
.name { color: var(--hue); font-weight: 700; }
.tag-view { --hue: var(--good); }
.tag-copy { --hue: var(--warn); }
.tag-write, .tag-error { --hue: var(--bad); }
.tag-rebind, .tag-backward { --hue: var(--other); }

.head { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.35em; padding: 0.6em 0.9em 0; }
.caption { overflow-wrap: anywhere; }
.caption b { margin-right: 0.3em; }
.timeline { display: flex; align-items: center; gap: 0.35em; }
.timeline button { flex: none; width: 1.7em; height: 1.7em; padding: 0 0 0.15em; font-size: 1.25em; line-height: 1; }
.track { position: relative; flex: 1; min-width: 0; height: 2.1em; margin-inline: 0.4em; border-radius: 0.5em; container-type: inline-size; }
.track input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; accent-color: var(--ink); cursor: pointer; }
/* The slider lies unseen over the ticks, with a thumb as wide as one of them. */
.ticked input { appearance: none; opacity: 0; }
.ticked input::-webkit-slider-thumb { appearance: none; width: calc(100cqw / var(--ticks)); height: 2em; }
.ticked input::-moz-range-thumb { width: calc(100cqw / var(--ticks)); }
.ticked:has(:focus-visible) { outline: 2px solid var(--ink); outline-offset: 2px; }
.ticks { display: flex; align-items: center; gap: 2px; height: 100%; }
.ticks span {
  display: flex; flex: 1; flex-wrap: wrap; justify-content: center; min-width: 0; height: 1.8em; overflow: hidden;
  border-radius: 0.4em; background: color-mix(in srgb, var(--hue) 13%, var(--surface)); color: var(--hue);
  font-size: 0.8em; font-weight: 620; line-height: 1.8em; white-space: nowrap;
}
/* A word that does not fit beside this wraps out of sight, and is not cut in half. */
.ticks span::before { content: ""; height: 100%; }
.ticks .later { background: none; box-shadow: inset 0 0 0 1px var(--line); color: var(--muted); }
.ticks .now { height: 2.4em; background: var(--hue); color: var(--surface); line-height: 2.4em; }
.tally { display: grid; min-width: 5.8em; font-size: 0.8em; font-variant-numeric: tabular-nums; line-height: 1.25; text-align: right; }

.stage { flex: auto; min-height: 0; padding: 0.5em 0.9em; overflow: auto; overflow-anchor: none; scrollbar-gutter: stable; scrollbar-width: thin; outline-offset: -2px; }
.picture { display: block; width: 100%; overflow: visible; user-select: none; -webkit-user-select: none; }
.picture :focus { outline: none; }
.picture :focus-visible > .frame { stroke: var(--ink); stroke-opacity: 1; stroke-width: 2.5; }
.picture :is(.cell, .chip):not(.lit):hover rect { fill-opacity: 0.32; }
.picture canvas { display: block; width: 100%; height: 100%; image-rendering: pixelated; }
@media (prefers-reduced-motion: no-preference) {
  .head:not([hidden]) + .stage .version.moved { transform-box: fill-box; transform-origin: center; animation: bump 0.35s ease-out; }
}
@keyframes bump { from { transform: scale(1.3); } }

.inspector {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0.3em 0.6em; min-height: 4em; padding: 0.35em 0.9em;
  border-top: 1px solid var(--line); border-radius: inherit; border-top-left-radius: 0; border-top-right-radius: 0; background: var(--surface);
}
.reading { display: flex; flex: 1 1 16em; flex-wrap: wrap; align-items: center; gap: 0 1.2em; min-width: 0; }
.reading .muted, .aliases { font-size: 0.9em; overflow-wrap: anywhere; }
.term { display: inline-grid; justify-items: center; line-height: 1.25; vertical-align: baseline; }
.term small { font-size: 0.8em; }
mark .term { padding: 0.15em 0.5em; border-radius: 0.45em; background: var(--lit); color: var(--onLit); font-weight: 700; }
mark { background: none; }
mark small { color: inherit; font-weight: 400; }
.detail { padding: 0.35em 0.7em; font-size: 0.9em; }
.detail[aria-pressed="true"] { background: var(--ink); color: var(--surface); }
`;
