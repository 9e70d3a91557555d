import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { lessons } from "../lessons/catalog.ts";
import {
  goToStage,
  isDone,
  lesson,
  markDone,
  predict,
  prediction,
  STAGES,
  stage,
} from "../lessons/progress.ts";
import { outcome } from "../state/outcome.ts";
import { Icon } from "./Icon.tsx";
import { Inline, Prose } from "./Prose.tsx";

export function LessonIndex() {
  return (
    <main class="page">
      <h2>Strided memory in {lessons.length} lessons</h2>
      <p class="lead">
        Each asks for a prediction, shows what really happens, and ends with a line for you to
        write.
      </p>
      <ol class="lesson-list">
        {lessons.map((each, at) => (
          <li key={each.id}>
            <a href={`#lesson=${each.id}`} class={`hue-${at % 8}`}>
              <span class="number">{at + 1}</span>
              <b>
                <Inline text={each.title} />
              </b>
              <span class="muted">
                <Inline text={each.summary} />
              </span>
              {isDone(each) && (
                <span class="done">
                  <Icon name="check" /> Done
                </span>
              )}
            </a>
          </li>
        ))}
      </ol>
    </main>
  );
}

function Verdict({ right, text, otherwise }: { right: boolean; text: string; otherwise: string }) {
  return (
    <p class={`verdict ${right ? "right" : "wrong"}`} role="status">
      <Icon name={right ? "check" : "cross"} />
      <span>
        <b>{right ? "Right." : otherwise}</b> <Inline text={text} />
      </span>
    </p>
  );
}

function Predict() {
  const { question, asked, choices } = lesson.value;
  return (
    <>
      <Prose text={question} />
      <pre>{asked.trimEnd()}</pre>
      <div class="choices">
        {choices.map(({ text }, at) => (
          <button key={text} type="button" onClick={() => predict(at)}>
            <Inline text={text} />
          </button>
        ))}
      </div>
    </>
  );
}

function Reveal() {
  const { choices, reveal } = lesson.value;
  const right = choices.findIndex((choice) => choice.right);
  return (
    <>
      {prediction.value !== null && (
        <Verdict
          right={prediction.value === right}
          otherwise="No."
          text={`The answer: ${choices[right].text}`}
        />
      )}
      <Prose text={reveal} />
      <div class="row">
        <button type="button" class="primary" onClick={() => goToStage("Exercise")}>
          Try it yourself
        </button>
      </div>
    </>
  );
}

function Exercise() {
  const { verdict } = outcome.value;
  const right = verdict?.right ?? false;
  const showsSolution = useSignal(false);
  const next = lessons[lessons.indexOf(lesson.value) + 1];
  useEffect(() => {
    if (right) markDone();
  }, [right]);
  return (
    <>
      <Prose text={lesson.value.task} />
      {verdict && <Verdict right={right} text={verdict.message} otherwise="Not yet." />}
      {showsSolution.value && <pre class="solution">{lesson.value.solution.trimEnd()}</pre>}
      <div class="row">
        {right && (
          <a class="button primary" href={next ? `#lesson=${next.id}` : "#lessons"}>
            {next ? "Next lesson" : "All lessons"}
          </a>
        )}
        <button type="button" onClick={() => (showsSolution.value = !showsSolution.value)}>
          {showsSolution.value ? "Hide the solution" : "Show a solution"}
        </button>
      </div>
    </>
  );
}

const BODIES = { Predict, Reveal, Exercise };

export function LessonPanel() {
  const Body = BODIES[stage.value];
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that changed the stage is gone, so the keyboard starts again from the heading.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, [stage.value, lesson.value]);
  return (
    <section class="guide" aria-label="Lesson">
      <div class="guide-head">
        <h2 ref={heading} tabIndex={-1}>
          <span class="muted">{lessons.indexOf(lesson.value) + 1}</span>{" "}
          <Inline text={lesson.value.title} />
        </h2>
        <div class="segments">
          {STAGES.map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={stage.value === name}
              onClick={() => goToStage(name)}
            >
              {name}
            </button>
          ))}
        </div>
      </div>
      <Body key={lesson.value.id} />
    </section>
  );
}
