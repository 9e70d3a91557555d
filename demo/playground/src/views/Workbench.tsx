import type { ComponentChildren } from "preact";
import { originalScript } from "../lessons/progress.ts";
import { examples } from "../state/examples.ts";
import { embedded, page, visitScript } from "../state/navigation.ts";
import { LANGUAGES, language, outcome, progress } from "../state/outcome.ts";
import { open, opened, source } from "../state/script.ts";
import { run, step } from "../state/workbench.ts";
import { Drafts } from "./Drafts.tsx";
import { Editor } from "./editor/Editor.tsx";
import { Memory } from "./Memory.tsx";
import { CopyButton } from "./Share.tsx";
import { WrittenFiles } from "./WrittenFiles.tsx";

function Examples() {
  const choose = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }) =>
    visitScript({ code: examples[menu.value] });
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

/** What the toolbar offers beside Python. */
function ScriptMenus() {
  if (embedded.value) return null;
  const code = originalScript.value;
  return (
    <>
      {page.value === "lesson" && source.value !== code && (
        <button type="button" onClick={() => open(opened.value.place, { code })}>
          Start over
        </button>
      )}
      <Drafts />
      {page.value === "playground" && <Examples />}
    </>
  );
}

/** Says why the picture is not yet, or not at all, that of the script. */
function Status() {
  const { fault } = outcome.value;
  const loop = progress.value?.loop;
  if (progress.value) {
    const turns =
      loop &&
      `: the loop at line ${loop.line} has gone round ${loop.turns.toLocaleString("en-US")} times`;
    return <p class="status">Still running{turns}. You can keep typing.</p>;
  }
  if (fault === null) return null;
  return (
    <p class="status problem" role="alert">
      The playground failed while running this script ({fault}). Your text is safe, and the next
      edit runs it afresh.
    </p>
  );
}

function JavaScript() {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <pre class="javascript" tabIndex={0}>
      {(outcome.value.javaScript ?? "").split(/^(\/\/.*)$/m).map((piece, at) =>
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

export function Workbench({ guide }: { guide?: ComponentChildren }) {
  const python = language.value === "Python";
  return (
    <main class={progress.value ? "workbench outdated" : "workbench"}>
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
            {!python && <CopyButton text={outcome.value.javaScript ?? ""} label="Copy" />}
            {python && <ScriptMenus />}
          </div>
          <Editor hidden={!python} />
          {!python && <JavaScript />}
          <Status />
          <Output />
          <WrittenFiles />
        </section>
      </div>
      <Memory />
    </main>
  );
}
