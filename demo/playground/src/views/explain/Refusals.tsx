import { addresses, reachOf } from "../../picture/elements.ts";
import { plural, tuple } from "../../picture/words.ts";
import type { Refusal } from "../../run/model.ts";
import { colourOf } from "../../state/workbench.ts";
import { Name } from "../Name.tsx";
import { Walk } from "./Walk.tsx";

export function RefusedView({ source, explanation }: Extract<Refusal, { kind: "view" }>) {
  const { name, shape, strides } = source;
  const [outer, inner] = explanation.axes ?? [0, 0];
  const slots = addresses(source);
  return (
    <section class={`explanation refused ${colourOf(name)}`}>
      <div>
        <h2>
          No view of <Name of={name} /> has shape {tuple(explanation.shape)}
        </h2>
        <ol class="axes">
          {shape.map((size, dim) => (
            <li key={dim} class={dim === outer || dim === inner ? "clashing" : ""}>
              <b>axis {dim}</b> size {size}, stride {strides[dim]}
            </li>
          ))}
        </ol>
        <p>
          Axes {outer} and {inner} cannot merge. One step on axis {outer} would have to equal a
          whole run of axis {inner},{" "}
          <code>
            {shape[inner]}×{strides[inner]} = {shape[inner] * strides[inner]}
          </code>{" "}
          slots, but it is <code>{strides[outer]}</code>. <code>reshape</code> would copy instead.
        </p>
      </div>
      {slots && <Walk slots={slots} label="elements in order" />}
    </section>
  );
}

export function OutOfBounds({ wanted, slots }: Extract<Refusal, { kind: "bounds" }>) {
  const [low, high] = reachOf(wanted);
  const outside = addresses(wanted)?.filter((slot) => slot < 0 || slot >= slots).length;
  return (
    <section class="explanation refused">
      <div>
        <h2>
          <Name of={wanted.name} /> would reach outside its storage
        </h2>
        <p>
          This layout reaches slots {low} to {high}, and storage {wanted.storage} has{" "}
          {slots > 0 ? `only 0 to ${slots - 1}` : "none"}.{" "}
          {outside !== undefined && `That leaves ${plural(outside, "element")} with nowhere to be.`}
        </p>
      </div>
    </section>
  );
}
