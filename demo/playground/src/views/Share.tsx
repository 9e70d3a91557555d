import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { addressOf, currentLink } from "../state/navigation.ts";
import { step } from "../state/workbench.ts";
import { Icon } from "./Icon.tsx";
import { savePicture } from "./picture/export.ts";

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

export function Share() {
  const dialog = useRef<HTMLDialogElement>(null);
  const isOpen = useSignal(false);
  const show = () => {
    isOpen.value = true;
    dialog.current?.showModal();
  };
  return (
    <>
      <button type="button" class="primary" onClick={show}>
        Share
      </button>
      <dialog ref={dialog} aria-label="Share" onClose={() => (isOpen.value = false)}>
        <div class="dialog-head">
          <h2>Share this step</h2>
          <button
            type="button"
            class="square"
            aria-label="Close"
            onClick={() => dialog.current?.close()}
          >
            <Icon name="cross" />
          </button>
        </div>
        {isOpen.value && (
          <>
            <Copyable
              label="Link"
              hint="holds the script, the step and the selection"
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
            <p class="muted">
              Nothing is uploaded. A link does not hold files that you dropped on the page.
            </p>
          </>
        )}
      </dialog>
    </>
  );
}
