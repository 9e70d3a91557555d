/** A 320 by 240 landscape with no symmetry, so that every flip and turn shows. */
export function drawSample(context: CanvasRenderingContext2D): void {
  const sky = context.createLinearGradient(0, 0, 0, 180);
  sky.addColorStop(0, "#2456c9");
  sky.addColorStop(1, "#ffc9a3");
  context.fillStyle = sky;
  context.fillRect(0, 0, 320, 240);
  const shapes = {
    "#ffdc4a": "M218 62a30 30 0 1 0 60 0a30 30 0 1 0-60 0",
    "#54468f": "M0 150L70 52L128 128L168 96L260 180H0Z",
    "#ffffff": "M70 52L92 81L78 76L68 88L60 76L49 81Z",
    "#1d9a6c": "M0 178Q120 140 320 168V240H0Z",
    "#0f6b50": "M0 205Q140 190 320 228V240H0Z",
    "#fff4e0": "M212 160h52v40h-52Z",
    "#e0362c": "M204 162L238 132L272 162ZM222 176h13v24h-13Z",
  };
  for (const [colour, outline] of Object.entries(shapes)) {
    context.fillStyle = colour;
    context.fill(new Path2D(outline));
  }
}
