import { parseLesson } from "./lesson.ts";

export const lessons = Object.entries(LESSON_FILES).map(([file, content]) =>
  parseLesson(file, content),
);
