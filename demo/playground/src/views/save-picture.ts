// Saves the current step, with its explanation, as a file that stands alone.
import { toSvg } from "stridewise/draw";
import { run, selection, stepIndex } from "../state/workbench.ts";

const PNG_SCALE = 3;
const MAX_PNG_SIDE = 8000;

async function toPng(svgAddress: string): Promise<string> {
  const image = Object.assign(new Image(), { src: svgAddress });
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width * scale,
    height: image.height * scale,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

export async function savePicture(format: "svg" | "png"): Promise<void> {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  const text = toSvg(run.value, {
    step: stepIndex.value,
    theme: isDark ? "dark" : "light",
    selection: selection.value,
  });
  const svg = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
  const href = format === "svg" ? svg : await toPng(svg);
  Object.assign(document.createElement("a"), { href, download: `stridewise.${format}` }).click();
}
