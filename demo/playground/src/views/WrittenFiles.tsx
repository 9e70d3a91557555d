import { byteSize } from "stridewise/draw";
import { run } from "../state/workbench.ts";

const MOST_LISTED = 50;

function download(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  Object.assign(document.createElement("a"), { href, download: name.replace(/.*\//, "") }).click();
  // The browser reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The files that the script saved. Their sizes show what went into them. */
export function WrittenFiles() {
  const files = [...run.value.written];
  if (files.length === 0) return null;
  return (
    <section class="output written" aria-label="Files">
      <h2>Files</h2>
      <div class="row">
        {files.slice(0, MOST_LISTED).map(([name, bytes]) => (
          <button key={name} type="button" title="Download" onClick={() => download(name, bytes)}>
            {name} <span class="muted">{byteSize(bytes.length)}</span>
          </button>
        ))}
        {files.length > MOST_LISTED && (
          <span class="muted">and {files.length - MOST_LISTED} more</span>
        )}
      </div>
    </section>
  );
}
