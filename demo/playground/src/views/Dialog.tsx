import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Icon } from "./Icon.tsx";

interface DialogProps {
  /** The text and the class of the button that opens it. */
  label: string;
  buttonClass?: string;
  title: string;
  /** Drawn only while it is open. */
  children(close: () => void): ComponentChildren;
}

export function Dialog({ label, buttonClass, title, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const isOpen = useSignal(false);
  const show = () => {
    isOpen.value = true;
    dialog.current?.showModal();
  };
  const close = () => dialog.current?.close();
  return (
    <>
      <button type="button" class={buttonClass} onClick={show}>
        {label}
      </button>
      <dialog ref={dialog} aria-label={label} onClose={() => (isOpen.value = false)}>
        <div class="dialog-head">
          <h2>{title}</h2>
          <button type="button" class="square" aria-label="Close" onClick={close}>
            <Icon name="cross" />
          </button>
        </div>
        {isOpen.value && children(close)}
      </dialog>
    </>
  );
}
