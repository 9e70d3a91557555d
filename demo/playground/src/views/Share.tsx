import { useSignal } from "@preact/signals";
import { droppedFiles } from "../labs/picture.ts";
import { stage } from "../lessons/progress.ts";
import { addressOf, currentLink, page, pageAddress } from "../state/navigation.ts";
import { opened, source } from "../state/script.ts";
import { step } from "../state/workbench.ts";
import { Dialog } from "./Dialog.tsx";
import { savePicture } from "./save-picture.ts";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const outcome = useSignal<{ text: string; message: string } | null>(null);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      outcome.value = { text, message: "Copied" };
    } catch {
      outcome.value = { text, message: "Select it and copy" };
    }
  };
  return (
    <button type="button" onClick={copy} aria-live="polite">
      {outcome.value?.text === text ? outcome.value.message : label}
    </button>
  );
}

function Copyable({ label, hint, text }: { label: string; hint: string; text: string }) {
  return (
    <div class="copyable">
      <label>
        <b>{label}</b> <span class="muted">{hint}</span>
        <input readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
      </label>
      <CopyButton text={text} label="Copy" />
    </div>
  );
}

function frameOf(address: string): string {
  const frame = Object.assign(document.createElement("iframe"), {
    title: "stridewise playground",
    width: "100%",
    height: "620",
  });
  frame.setAttribute("src", address);
  frame.setAttribute("style", "border: 0");
  return frame.outerHTML;
}

/** What the receiver of a link will not get. */
function caveats(): string[] {
  const { protocol, hostname } = location;
  const onlyHere =
    protocol === "file:"
      ? "This page is a file on your computer, so its links open only here. Send the file too: the part from # on works with any copy of the playground."
      : /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname) &&
        "This page is served by your own computer, so its links open only here. The part from # on works with any copy of the playground.";
  const absent = droppedFiles.value
    .filter(({ name }) => source.value.includes(JSON.stringify(name).slice(1, -1)))
    .map(
      ({ name, origin }) =>
        `A link does not hold ${origin}. The script will stop at ${name} until the receiver drops that file on the page.`,
    );
  return [...(onlyHere ? [onlyHere] : []), ...absent];
}

export const Share = () => (
  <Dialog label="Share" buttonClass="primary" title="Share this step">
    {() => <Links />}
  </Dialog>
);

function Links() {
  return (
    <>
      {caveats().map((text) => (
        <p key={text} class="caveat">
          {text}
        </p>
      ))}
      {page.value === "lesson" && (
        <Copyable
          label="Lesson"
          hint={`opens at its ${stage.value} stage, without what you typed`}
          text={`${pageAddress()}#${opened.value.place}`}
        />
      )}
      <Copyable
        label="Link"
        hint={`holds the script, the step and the selection${page.value === "lesson" ? ", without the lesson" : ""}`}
        text={addressOf(currentLink(false))}
      />
      <Copyable
        label="Embed"
        hint="for a course page"
        text={frameOf(addressOf(currentLink(true)))}
      />
      <div class="row">
        {(["svg", "png"] as const).map((format) => (
          <button
            key={format}
            type="button"
            disabled={!step.value?.tensors.length}
            onClick={() => savePicture(format)}
          >
            Save as {format.toUpperCase()}
          </button>
        ))}
      </div>
      <p class="muted">Nothing is uploaded.</p>
    </>
  );
}
