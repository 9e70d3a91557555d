import { computed, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { toJavaScript } from "../run/transcript.ts";
import { examples } from "../state/examples.ts";
import { embedded, page } from "../state/navigation.ts";
import { files, open, run, source, step } from "../state/workbench.ts";
import { Caption } from "./Caption.tsx";
import { Editor } from "./editor/Editor.tsx";
import { Explanation } from "./explain/Explanation.tsx";
import { Inspector } from "./Inspector.tsx";
import { Picture } from "./picture/Picture.tsx";
import { CopyButton } from "./Share.tsx";
import { Sliders } from "./Sliders.tsx";
import { Timeline } from "./Timeline.tsx";

const LANGUAGES = ["Python", "JavaScript"] as const;
const language = signal<(typeof LANGUAGES)[number]>("Python");
const javaScript = computed(() => toJavaScript(source.value, files.value));

function Examples() {
  const choose = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }) =>
    open({ code: examples[menu.value] });
  const current = Object.keys(examples).find((name) => examples[name] === source.value) ?? "";
  return (
    <select aria-label="Examples" value={current} onChange={choose}>
      <option value="" disabled>
        Examples…
      </option>
      {Object.keys(examples).map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function JavaScript() {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <pre class="javascript" tabIndex={0}>
      {javaScript.value.split(/^(\/\/.*)$/m).map((piece, at) =>
        at % 2 ? (
          <span key={at} class="muted">
            {piece}
          </span>
        ) : (
          piece
        ),
      )}
    </pre>
  );
}

function Output() {
  const { output } = run.value;
  if (!output) return null;
  const printed = step.value?.outputLength ?? 0;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="output" aria-label="Output" tabIndex={0}>
      <h2>Output</h2>
      <pre>
        {output.slice(0, printed) || (
          <span class="muted">Nothing is printed yet at this step.</span>
        )}
      </pre>
    </section>
  );
}

/** A drawing that fails must not take the editor, and the script in it, along. */
function Drawing() {
  const [error, retry] = useErrorBoundary();
  const failedAt = useRef(step.value);
  useEffect(() => {
    if (error && failedAt.current !== step.value) retry();
    failedAt.current = step.value;
  });
  if (error) return <p class="empty">This step cannot be drawn: {String(error)}</p>;
  return (
    <>
      <Explanation />
      <Picture />
    </>
  );
}

export function Workbench({ guide }: { guide?: ComponentChildren }) {
  const python = language.value === "Python";
  return (
    <main class="workbench">
      <div class="script-side">
        {guide}
        <section class="script" aria-label="Script">
          <div class="toolbar">
            <div class="segments">
              {LANGUAGES.map((name) => (
                <button
                  key={name}
                  type="button"
                  aria-pressed={language.value === name}
                  onClick={() => (language.value = name)}
                >
                  {name}
                </button>
              ))}
            </div>
            {!python && <CopyButton text={javaScript.value} label="Copy" />}
            {python && page.value === "playground" && !embedded.value && <Examples />}
          </div>
          <Editor hidden={!python} />
          {!python && <JavaScript />}
          <Output />
        </section>
      </div>
      <section class="memory-side" aria-label="Memory">
        <div class="stage-head">
          <Timeline />
          <Caption />
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div class="stage" tabIndex={0}>
          <Drawing />
        </div>
        <div class="dock">
          <Inspector />
          <Sliders />
        </div>
      </section>
    </main>
  );
}
