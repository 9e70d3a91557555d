// Filled in by bundle.js.

/** The text of each file in lessons/, by name, in order. */
declare const LESSON_FILES: Record<string, string>;
/** The bundled source of labs/race-worker.ts. */
declare const RACE_WORKER: string;
/** The bundled source of worker/worker.ts. */
declare const SCRIPT_WORKER: string;

declare module "*.css";
