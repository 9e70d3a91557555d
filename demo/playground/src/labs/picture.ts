// The picture lab: a dropped file becomes one that scripts can load.
import { computed, signal } from "@preact/signals";
import { scope } from "stridewise";
import { fromImageData } from "stridewise/interop";
import { readNpy, readNpz, readTorch, writeNpy } from "stridewise/io";
import { files } from "../state/outcome.ts";
import { open, resume, source } from "../state/script.ts";
import { drawSample } from "./sample.ts";

const MAX_SIDE = 1600;
const MAX_FILE_MEBIBYTES = 100;

export interface LabFile {
  /** What scripts load it by. */
  name: string;
  /** The name that it was dropped with. */
  origin: string;
  kind: "picture" | "array" | "archive" | "checkpoint";
  comment: string;
}

const SAMPLE: LabFile = {
  name: "picture.npy",
  origin: "the sample",
  kind: "picture",
  comment: "a sample picture",
};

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

const RECIPES = { picture: PICTURE_RECIPES, array: ARRAY_RECIPES, archive: {}, checkpoint: {} };

export const droppedFiles = signal<LabFile[]>([]);
export const labFiles = computed(() => [SAMPLE, ...droppedFiles.value]);

/** The file that the script loads. */
export const currentFile = computed(
  () =>
    labFiles.value.findLast(({ name }) => source.value.includes(JSON.stringify(name))) ?? SAMPLE,
);

export const recipesFor = ({ kind }: LabFile): Record<string, string> => RECIPES[kind];

export function scriptFor(file: LabFile, recipe = Object.values(recipesFor(file))[0]): string {
  const [name, comment] = [JSON.stringify(file.name), `# ${file.comment}`];
  if (file.kind === "checkpoint")
    return `import torch\n\n${comment}\nsaved = torch.load(${name})\n`;
  if (file.kind === "archive")
    return `import numpy as np\n\n${comment}\nsaved = np.load(${name})\n`;
  const sizes = file.kind === "picture" ? "h, w, _ = a.shape\n" : "";
  return `import numpy as np\n\n${comment}\na = np.load(${name})\n${sizes}${recipe}\n`;
}

export const showScript = (code: string) => open("picture", { code });
export const openPictureLab = () => resume("picture", { code: scriptFor(SAMPLE) });

/** A .npy file of what `draw` paints, as height × width × RGB. */
function painted(
  width: number,
  height: number,
  draw: (context: CanvasRenderingContext2D) => void,
): Uint8Array {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser has no canvas");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  draw(context);
  return scope(() =>
    writeNpy(
      fromImageData(context.getImageData(0, 0, width, height))
        .slice("..., :3")
        .contiguous(),
    ),
  );
}

export function loadSample(): void {
  files.value = new Map([[SAMPLE.name, painted(320, 240, drawSample)]]);
}

async function decode(file: File): Promise<[LabFile, Uint8Array]> {
  if (file.size > MAX_FILE_MEBIBYTES * 2 ** 20)
    throw new Error(`the lab takes files of up to ${MAX_FILE_MEBIBYTES} MiB`);
  const content = new Uint8Array(await file.arrayBuffer());
  const origin = file.name.replace(/[\s\p{C}]+/gu, " ");
  if (/\.npy$/i.test(origin) || String.fromCharCode(...content.subarray(1, 6)) === "NUMPY") {
    readNpy(content).dispose();
    return [{ name: origin, origin, kind: "array", comment: "your array" }, content];
  }
  if (/\.(npz|pt|pth|bin|ckpt|tar)$/i.test(origin)) {
    const kind = /\.npz$/i.test(origin) ? "archive" : "checkpoint";
    // Each reads the list of contents alone, and throws if the file is not of its kind.
    (kind === "archive" ? readNpz : readTorch)(content);
    const comment = "its first 16 tensors are drawn";
    return [{ name: origin, origin, kind, comment }, content];
  }
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(
      "it is no picture that this browser can decode, NumPy file, PyTorch checkpoint, .py script or notebook",
    );
  });
  const scale = Math.min(1, MAX_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) =>
    Math.max(1, Math.round(side * scale)),
  );
  const comment = `${origin}${scale < 1 ? ", scaled down," : ""} as RGB`;
  return [
    { name: `${origin}.npy`, origin, kind: "picture", comment },
    painted(width, height, (context) => context.drawImage(image, 0, 0, width, height)),
  ];
}

/** Lets scripts load the file. Rejects with the reason if it cannot be read, and then changes nothing. */
export async function addFile(dropped: File): Promise<LabFile> {
  const [file, content] = await decode(dropped);
  const wanted = file.name;
  const holdsOther = (held?: Uint8Array) =>
    held && !(held.length === content.length && held.every((byte, at) => byte === content[at]));
  for (let count = 2; holdsOther(files.value.get(file.name)); count++)
    file.name = `${count}-${wanted}`;
  if (!files.value.has(file.name)) {
    files.value = new Map(files.value).set(file.name, content);
    droppedFiles.value = [...droppedFiles.value, file];
  }
  return file;
}
