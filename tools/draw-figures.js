// Draws the manual's pictures of tensors: node tools/draw-figures.js
import { writeFileSync } from "node:fs";
import { record, toSvg } from "../web/draw/index.js";
import * as sw from "../web/index.js";

/** @type {(name: string, svg: string) => void} */
const write = (name, svg) =>
  writeFileSync(new URL(`../docs/images/${name}.svg`, import.meta.url), `${svg}\n`);

const x = sw.arange(6).view([2, 3]);
write("transpose", toSvg({ x, t: x.T }, { selection: { tensor: "t", index: [2, 0] } }));

const planar = sw.empty([8, 3, 224, 224], { device: "meta" });
const channelsLast = sw.empty([8, 224, 224, 3], { device: "meta" }).permute([0, 3, 1, 2]);
write("layouts", toSvg({ planar, channelsLast }));

const t = sw.zeros([256, 256]).T;
const run = record(() => ({ y: t.contiguous() }), { t });
write("cache-lines", toSvg(run, { detail: "layout" }));
