// Traces a VERSION error back to the steps that caused it.
import * as sw from "stridewise";
import { printValues } from "../tensors/print.ts";
import type { Session, Trouble } from "../tensors/session.ts";
import type { Step, VersionConflict } from "./model.ts";
import type { Named } from "./snapshot.ts";

/** Node ids rise with each recorded op, so the id of a new one tells the time in the graph. */
export function graphClock(): number {
  return sw.scope(() => sw.ones([], { requiresGrad: true }).exp().savedTensors()[0].nodeId);
}

/** `clocks` holds the graph's clock at the end of each of the earlier `steps`. */
export function traceConflict(
  session: Session,
  { error, root, gradient }: Extract<Trouble, { kind: "version" }>,
  steps: Step[],
  clocks: number[],
  shown: Named[],
): VersionConflict {
  const { savedBy = "", modifiedBy = "", savedVersion = 0, currentVersion = 0 } = error;
  const storage = session.storageNumbers.get(error.storageId ?? -1) ?? null;
  const orThisStep = (at: number) => (at < 0 ? steps.length : at);
  const savedAt = orThisStep(clocks.findIndex((clock) => clock > (error.nodeId ?? 0)));
  const writes = (step: Step) => step.writes.some((write) => write.storage === storage);
  const moved = (step: Step) =>
    step.storages.some(({ number, version }) => number === storage && version > savedVersion);
  const later = steps.map((step, at) => (at >= savedAt ? step : null));
  const firstMoved = later.findIndex((step) => step && moved(step));
  const overwrittenAt = orThisStep(
    firstMoved >= 0 ? firstMoved : later.findLastIndex((step) => step && writes(step)),
  );

  const leaves = shown.filter(({ tensor: { handle } }) => handle.isLeaf && handle.requiresGrad);
  const wrongGradients = leaves.flatMap(({ name, tensor }) =>
    sw.scope(() => {
      const wrong = root.uncheckedGrad(tensor.handle, gradient);
      return wrong ? [{ leaf: name, values: printValues(wrong, true) }] : [];
    }),
  );
  return {
    kind: "version",
    savedBy,
    modifiedBy,
    savedVersion,
    currentVersion,
    storage,
    savedAt,
    overwrittenAt,
    wrongGradients,
  };
}
