import { step } from "../../state/workbench.ts";
import { Conflict } from "./Conflict.tsx";
import { CopyPlan } from "./CopyPlan.tsx";
import { OutOfBounds, RefusedView } from "./Refusals.tsx";

/** The story of a step that was refused, or that copied. */
export function Explanation() {
  const { refusal, copy, tag } = step.value ?? {};
  if (refusal?.kind === "view") return <RefusedView {...refusal} />;
  if (refusal?.kind === "bounds") return <OutOfBounds {...refusal} />;
  if (refusal?.kind === "version") return <Conflict {...refusal} />;
  return copy && tag === "copy" ? <CopyPlan {...copy} /> : null;
}
