import {
  addFile,
  currentFile,
  labFiles,
  recipesFor,
  scriptFor,
  showScript,
} from "../labs/picture.ts";
import { scriptOfNotebook } from "../python/tidy.ts";
import { page, visit, visitScript } from "../state/navigation.ts";
import { complain, notice } from "../state/notice.ts";
import { draftId, source } from "../state/script.ts";

/** Gives what there is to tell the user, if anything. */
async function takeFile(dropped: File): Promise<string | null> {
  const kept =
    draftId.value && `${dropped.name} is open. What you typed before is kept under My scripts.`;
  if (/\.(py|ipynb)$/i.test(dropped.name)) {
    const text = await dropped.text();
    visitScript({ code: /py$/i.test(dropped.name) ? text : scriptOfNotebook(text) });
    return kept;
  }
  const file = await addFile(dropped);
  if (source.value.includes(JSON.stringify(file.name).slice(1, -1)))
    return `The script can now load ${file.name}.`;
  const show = () => showScript(scriptFor(file));
  if (page.value === "picture") show();
  else visit("#picture", show);
  return kept;
}

export async function takeFiles(files: FileList | null | undefined): Promise<void> {
  const problems: string[] = [];
  for (const file of Array.from(files ?? [])) {
    try {
      const text = await takeFile(file);
      notice.value = text ? { text, isProblem: false } : null;
    } catch (error) {
      problems.push(
        `${file.name} was not opened: ${error instanceof Error ? error.message : error}.`,
      );
    }
  }
  if (problems.length > 0) complain(problems.join(" "));
}

export function PictureLab() {
  const file = currentFile.value;
  const take = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) =>
    takeFiles(input.files).then(() => {
      input.value = "";
    });
  return (
    <section class="guide" aria-label="Picture lab">
      <h2>Views of your own data</h2>
      <label class="drop-zone">
        <input
          type="file"
          multiple
          accept="image/*,.npy,.npz,.pt,.pth,.bin,.ckpt,.tar,.py,.ipynb"
          onChange={take}
        />
        <b>Drop or choose a picture, a NumPy file or a PyTorch checkpoint</b>
        <span class="muted">It stays in this tab, until you close or reload it.</span>
      </label>
      <div class="row">
        {labFiles.value.length > 1 && (
          <select
            aria-label="File"
            value={file.name}
            onChange={({ currentTarget }) =>
              showScript(scriptFor(labFiles.value[currentTarget.selectedIndex]))
            }
          >
            {labFiles.value.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        )}
        {Object.entries(recipesFor(file)).map(([name, recipe]) => (
          <button
            key={name}
            type="button"
            aria-pressed={source.value === scriptFor(file, recipe)}
            onClick={() => showScript(scriptFor(file, recipe))}
          >
            {name}
          </button>
        ))}
      </div>
    </section>
  );
}
