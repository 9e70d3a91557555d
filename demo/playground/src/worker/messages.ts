// What the page and its worker say to each other. All of it is plain data.
import type { Verdict } from "../lessons/grade.ts";
import type { Run } from "../run/model.ts";
import type { LoopCount } from "../run/recorder.ts";
import type { Files } from "../run/run.ts";

export interface Job {
  source: string;
  files: Files;
  /** The check of the exercise that the script is an attempt at. */
  check: string | null;
  wantsJavaScript: boolean;
}

export interface Result {
  run: Run;
  verdict: Verdict | null;
  javaScript: string | null;
}

/** The files are left out if they are those of the job before. */
export type Request = Omit<Job, "files"> & { files?: Files };

export type Reply =
  | { kind: "progress"; loop: LoopCount | undefined }
  | { kind: "result"; result: Result }
  | { kind: "fault"; message: string };
