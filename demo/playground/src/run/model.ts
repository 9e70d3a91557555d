// What a run leaves behind for the page: plain data, with no live tensor in it.
import type * as draw from "stridewise/draw";

export type { TensorState } from "stridewise/draw";

export interface Failure extends draw.Failure {
  line: number;
}

/** What the picture draws, and what the page around it needs. */
export interface Step extends draw.Step {
  lastLine: number;
  /** The last line of the outermost statement around this one. */
  blockEnd: number;
  /** Whether it stands alone on its lines, in no loop, branch or function. */
  topLevel: boolean;
  /** How the real library would behave otherwise. */
  notes: string[];
  /** How an index by tensors came by the shape of its result. */
  explanation: string | null;
  failure: Failure | null;
  /** What a console would show for it: the value of a bare expression. */
  value: string | null;
  /** How much of the output exists by now. */
  outputLength: number;
}

export interface Run extends draw.Run {
  steps: Step[];
  output: string;
  /** The bytes of each file that the script wrote, by name. */
  written: Map<string, Uint8Array>;
  /** The error that the last statement to run ended in. */
  failure: Failure | null;
}
