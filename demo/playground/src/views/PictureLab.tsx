import { openFile, recipes, showRecipe } from "../labs/picture.ts";
import { notice } from "../state/navigation.ts";
import { source } from "../state/workbench.ts";

export async function takeFile(file: File | undefined): Promise<void> {
  if (!file) return;
  try {
    await openFile(file);
    notice.value = null;
    location.hash = "picture";
  } catch (error) {
    notice.value = `${file.name} was not opened: ${error instanceof Error ? error.message : error}.`;
  }
}

export function PictureLab() {
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) =>
    takeFile(input.files?.[0]).then(() => {
      input.value = "";
    });
  return (
    <section class="guide" aria-label="Picture lab">
      <h2>Views of your own data</h2>
      <label class="drop-zone">
        <input type="file" accept="image/*,.npy" onChange={choose} />
        <b>Drop or choose a picture or a .npy file</b>
        <span class="muted">It stays in this browser.</span>
      </label>
      <div class="row">
        {Object.entries(recipes()).map(([name, code]) => (
          <button
            key={name}
            type="button"
            aria-pressed={source.value.endsWith(`${code}\n`)}
            onClick={() => showRecipe(code)}
          >
            {name}
          </button>
        ))}
      </div>
    </section>
  );
}
