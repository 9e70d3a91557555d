// The picture lab: a dropped file becomes a tensor that scripts can load.
import { batch, signal } from "@preact/signals";
import { keep, scope, type Tensor } from "stridewise";
import { fromImageData } from "stridewise/interop";
import { readNpy } from "stridewise/io";
import { bytes } from "../picture/words.ts";
import { files, open } from "../state/workbench.ts";
import { drawSample } from "./sample.ts";

const PICTURE = "picture.npy";
const MAX_SIDE = 1600;
const MAX_FILE_BYTES = 32 * 2 ** 20;

const PICTURE_RECIPES: Record<string, string> = {
  "Crop and mirror": "crop = a[: h // 2, w // 2 :]\nmirror = a[:, ::-1]",
  Turn: "turned = np.rot90(a)\ntransposed = a.transpose(1, 0, 2)",
  Shrink: "small = a[::8, ::8]",
  Colours: "red = a[..., 0]\nbgr = a[..., ::-1]",
  "Channels first": "planes = a.transpose(2, 0, 1)\ndense = np.ascontiguousarray(planes)",
  "Reshape by mistake": "wrong = a.reshape(w, h, 3)",
};

const ARRAY_RECIPES: Record<string, string> = {
  Transpose: "t = a.T",
  Reverse: "back = np.flip(a)",
  "Every other": "half = a[::2]",
  "Make dense": "dense = np.ascontiguousarray(a.T)",
};

/** The file in use: the name that scripts load it by, and a comment on where it came from. */
const current = signal({ name: PICTURE, comment: "a sample picture" });

export const recipes = () => (current.value.name === PICTURE ? PICTURE_RECIPES : ARRAY_RECIPES);

export function showRecipe(recipe: string): void {
  const { name, comment } = current.value;
  const sizes = name === PICTURE ? "h, w, _ = a.shape\n" : "";
  open({
    code: `import numpy as np\n\n# ${comment}\na = np.load(${JSON.stringify(name)})\n${sizes}${recipe}\n`,
  });
}

export const openPictureLab = () => showRecipe(Object.values(recipes())[0]);

function store(name: string, tensor: Tensor): void {
  const replaced = [...files.value].filter(([other]) => other === name || other !== PICTURE);
  files.value = new Map([...files.value].filter(([other]) => other === PICTURE)).set(
    name,
    keep(tensor),
  );
  for (const [, old] of replaced) old.dispose();
}

function pixels(
  width: number,
  height: number,
  draw: (context: CanvasRenderingContext2D) => void,
): Tensor {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser has no canvas");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  draw(context);
  return scope(() =>
    fromImageData(context.getImageData(0, 0, width, height))
      .slice("..., :3")
      .contiguous(),
  );
}

export const loadSample = () => store(PICTURE, pixels(320, 240, drawSample));

async function decode(file: File): Promise<{ name: string; comment: string; tensor: Tensor }> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`it has ${bytes(file.size)}, and the lab takes up to ${bytes(MAX_FILE_BYTES)}`);
  const content = new Uint8Array(await file.arrayBuffer());
  if (/\.npy$/i.test(file.name) || String.fromCharCode(...content.subarray(1, 6)) === "NUMPY") {
    return {
      name: file.name === PICTURE ? `my-${PICTURE}` : file.name,
      comment: "your array",
      tensor: readNpy(content),
    };
  }
  const image = await createImageBitmap(file).catch(() => {
    throw new Error("it is neither a .npy file nor a picture that this browser can decode");
  });
  const scale = Math.min(1, MAX_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  const tensor = pixels(width, height, (context) => context.drawImage(image, 0, 0, width, height));
  const comment = `${file.name.replace(/[\s\p{C}]+/gu, " ")}${scale < 1 ? ", scaled down," : ""} as RGB`;
  return { name: PICTURE, comment, tensor };
}

/** Rejects with the reason if the file cannot be read, and then changes nothing. */
export async function openFile(file: File): Promise<void> {
  const { name, comment, tensor } = await decode(file);
  batch(() => {
    store(name, tensor);
    current.value = { name, comment };
    openPictureLab();
  });
}
