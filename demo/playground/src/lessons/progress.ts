// Where the learner is: in which lesson, at which stage, and which lessons are done.
import { batch, computed, signal } from "@preact/signals";
import { check } from "../state/outcome.ts";
import { resume } from "../state/script.ts";
import { read, watching, write } from "../state/stored.ts";
import { lessons } from "./catalog.ts";
import type { Lesson } from "./lesson.ts";

export const STAGES = ["Predict", "Reveal", "Exercise"] as const;
export type Stage = (typeof STAGES)[number];

export const lesson = signal(lessons[0]);
export const stage = signal<Stage>("Predict");
export const prediction = signal<number | null>(null);

/** A stored format: the ids of the lessons that are done, with spaces between. */
const DONE = "stridewise.lessons.v1";
const readDone = () => (read(DONE) ?? "").split(" ").filter(Boolean);
const doneIds = watching(readDone);

export const isDone = ({ id }: Lesson) => doneIds.value.includes(id);

/** Reads the list afresh, since another tab may have added to it. */
export function markDone(): void {
  write(DONE, [...new Set([...readDone(), lesson.value.id])].join(" "));
}

/** The script that the stage starts with. */
export const originalScript = computed(() => {
  const { setup, asked, starter } = lesson.value;
  return { Predict: setup, Reveal: setup + asked, Exercise: starter }[stage.value];
});

export function goToStage(next: Stage): void {
  batch(() => {
    stage.value = next;
    check.value = next === "Exercise" ? lesson.value.check : null;
    if (next === "Predict") prediction.value = null;
    const place = `lesson=${lesson.value.id}${next === "Predict" ? "" : `&stage=${next.toLowerCase()}`}`;
    resume(place, { code: originalScript.value });
  });
}

/** `stageName` is as an address spells it. */
export function openLesson(next: Lesson, stageName?: string): void {
  lesson.value = next;
  prediction.value = null;
  goToStage(STAGES.find((name) => name.toLowerCase() === stageName) ?? "Predict");
}

export function predict(choice: number): void {
  prediction.value = choice;
  goToStage("Reveal");
}
