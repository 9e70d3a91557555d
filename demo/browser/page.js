// Shows the pond, its source and its tensors.
import "stridewise/draw/element";
import { COLUMNS, drop, picture, ROWS, step, watched } from "./pond.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
const all = (tag) => document.getElementsByTagName(tag);

const [canvas] = all("canvas");
const [pauseButton, dropButton] = all("button");
Object.assign(canvas, { width: COLUMNS, height: ROWS });

// From here on, the element follows every write by itself.
all("stridewise-view")[0].tensors = watched;

let paused = false;

/** @param {boolean} wanted */
function pause(wanted) {
  paused = wanted;
  pauseButton.textContent = paused ? "Play" : "Pause";
}

function frame() {
  if (!paused) step();
  canvas.getContext("2d")?.putImageData(picture(), 0, 0);
  requestAnimationFrame(frame);
}

pauseButton.addEventListener("click", () => pause(!paused));
dropButton.addEventListener("click", () => drop(Math.random() * ROWS, Math.random() * COLUMNS));
canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) =>
  drop((offsetY / canvas.clientHeight) * ROWS, (offsetX / canvas.clientWidth) * COLUMNS),
);

pause(matchMedia("(prefers-reduced-motion: reduce)").matches);
drop(ROWS / 3, COLUMNS / 3);
frame();
all("pre")[0].textContent = await (await fetch("pond.js")).text();
