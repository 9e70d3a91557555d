import { readOrder } from "../../picture/strip-layout.ts";
import { bytes } from "../../picture/words.ts";
import type { Copy } from "../../run/model.ts";
import { MAX_POINTS, Walk } from "./Walk.tsx";

const KERNELS: Record<string, string> = {
  dense: "moves one unbroken run",
  rows: "moves each unbroken row whole",
  broadcast: "stores one value again and again",
  deinterleave: "splits pixels into planes",
  interleave: "zips planes into pixels",
  transpose: "turns small blocks in registers, tile by tile",
  reverse: "mirrors a vector at a time",
  step: "keeps some lanes of each vector",
  shuffle: "fills each vector by a planned shuffle",
  tiles: "moves single elements, tile by tile",
  scalar: "moves one element at a time, as suits a tiny or scattered copy",
};

export function CopyPlan(copy: Copy) {
  const { plan, source } = copy;
  const reads = readOrder(copy, MAX_POINTS + 1);
  return (
    <section class="explanation hue-none">
      {plan ? (
        <div>
          <h2>
            Copied by the <code>{plan.kernel}</code> kernel, {plan.simd ? "with" : "without"} SIMD
          </h2>
          <p>
            It {KERNELS[plan.kernel] ?? "moves the elements"}
            {plan.casts && ", and each value is cast on the way"}. It reads storage {source.storage}
            {plan.shape.length > 0 && (
              <>
                {" "}
                in loops of <code>{plan.shape.join(" × ")}</code>, stepping{" "}
                <code>{plan.sourceByteStrides.join(", ")}</code> bytes,
              </>
            )}{" "}
            and writes {bytes(plan.bytes)}.
          </p>
        </div>
      ) : (
        <div>
          <h2>Gathered into a new storage</h2>
          <p>
            This op always copies, since its result need not step evenly through one storage. A
            write to the result leaves storage {source.storage} as it is.
          </p>
        </div>
      )}
      {reads && <Walk slots={reads} label="read order" />}
    </section>
  );
}
