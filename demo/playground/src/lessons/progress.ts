// Where the learner is: in which lesson, at which stage, and which lessons are done.
import { batch, computed, signal } from "@preact/signals";
import { runScript } from "../run/run.ts";
import { stored } from "../state/stored.ts";
import { open, run } from "../state/workbench.ts";
import { lessons } from "./catalog.ts";
import { grade, namesIn } from "./grade.ts";
import { given, type Lesson, solved } from "./lesson.ts";

export const STAGES = ["Predict", "Reveal", "Exercise"] as const;
export type Stage = (typeof STAGES)[number];

export const lesson = signal(lessons[0]);
export const stage = signal<Stage>("Predict");
export const prediction = signal<number | null>(null);

const doneIds = stored("stridewise.lessons.v1");
export const isDone = ({ id }: Lesson) => doneIds.value.split(" ").includes(id);

export function markDone(): void {
  if (!isDone(lesson.value)) doneIds.value = `${doneIds.value} ${lesson.value.id}`.trim();
}

export function goToStage(next: Stage): void {
  const { setup, asked, starter } = lesson.value;
  batch(() => {
    stage.value = next;
    if (next === "Predict") prediction.value = null;
    open({ code: { Predict: setup, Reveal: setup + asked, Exercise: starter }[next] });
  });
}

export function openLesson(next: Lesson): void {
  lesson.value = next;
  goToStage("Predict");
}

export function predict(choice: number): void {
  prediction.value = choice;
  goToStage("Reveal");
}

const goal = computed(() => ({
  solution: runScript(solved(lesson.value)),
  names: namesIn(runScript(given(lesson.value))),
}));

export const verdict = computed(() => grade(run.value, goal.value.solution, goal.value.names));
