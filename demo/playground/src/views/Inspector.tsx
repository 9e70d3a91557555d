import { itemSizes } from "stridewise";
import { addressAt, addresses, aliasesIn, readerOf, type Span } from "../picture/elements.ts";
import { plural } from "../picture/words.ts";
import type { TensorState } from "../run/model.ts";
import { adjustable } from "../state/sliders.ts";
import { adjusting, contents, focus, step, tensorsOn } from "../state/workbench.ts";
import { Icon } from "./Icon.tsx";
import { Name } from "./Name.tsx";

const MAX_ALIASES = 3;

function Term({ value, label }: { value: string | number; label: string }) {
  return (
    <span class="term">
      <code>{value}</code> <small>{label}</small>
    </span>
  );
}

function Arithmetic({ tensor, index }: { tensor: TensorState; index: number[] }) {
  const slot = addressAt(tensor, index);
  const size = itemSizes[tensor.dtype];
  const nbytes = step.value?.storages.find(({ number }) => number === tensor.storage)?.nbytes ?? 0;
  const value = readerOf(contents.value, tensor.storage, tensor.dtype).text(slot, 7);
  const outside = slot < 0 || (slot + 1) * size > nbytes;
  const factor = (stride: number) => (stride < 0 ? `(${stride})` : stride);
  return (
    <p class="arithmetic">
      <span class="term">
        <Name of={tensor.name} index={index} />{" "}
        <small>{outside ? "out of bounds" : value && `holds ${value}`}</small>
      </span>
      {" → "}
      <Term value={tensor.offset} label="offset" />
      {index.map((at, dim) => (
        <span key={dim}>
          {" + "}
          <Term value={`${at}×${factor(tensor.strides[dim])}`} label={`dim ${dim}`} />
        </span>
      ))}
      {" = "}
      <mark>
        <Term value={`slot ${slot}`} label={`byte ${slot * size}`} />
      </mark>
    </p>
  );
}

function Slot({ span }: { span: Span }) {
  const size = span.end - span.start;
  const mixed = new Set(tensorsOn(span.storage).map(({ dtype }) => dtype)).size > 1;
  return (
    <p class="arithmetic">
      <mark>
        <Term
          value={`${mixed ? "byte" : "slot"} ${span.start / size}`}
          label={`of storage ${span.storage}`}
        />
      </mark>
    </p>
  );
}

function Aliases({ span }: { span: Span }) {
  const tensors = tensorsOn(span.storage);
  const found = tensors
    .map((tensor) => ({ name: tensor.name, ...aliasesIn(tensor, span, MAX_ALIASES) }))
    .filter(({ count }) => count > 0);
  const unsearched = tensors.filter((tensor) => !addresses(tensor)).length;
  return (
    <p class="aliases">
      <span class="muted">
        {found.length > 0 ? "Reached by" : unsearched > 0 ? "" : "No tensor reaches it."}
      </span>
      {found.map(({ name, indices, count }) => (
        <span key={name}>
          {indices.map((index) => (
            <span key={String(index)}>
              {" "}
              <Name of={name} index={index} />
            </span>
          ))}
          {count > indices.length && ` and ${count - indices.length} more`}
        </span>
      ))}
      {unsearched > 0 && (
        <span class="muted"> {plural(unsearched, "tensor")} too large to search.</span>
      )}
    </p>
  );
}

function toggleSliders() {
  const names = adjustable.value.map(({ tensor }) => tensor.name);
  const preferred = [focus.value?.cell?.tensor.name, ...(step.value?.made ?? [])];
  adjusting.value = isSliding()
    ? null
    : (preferred.find((name) => name && names.includes(name)) ?? names[names.length - 1]);
}

const isSliding = () => adjustable.value.some(({ tensor }) => tensor.name === adjusting.value);

export function Inspector() {
  const chosen = focus.value;
  return (
    <div class="inspector">
      <div class="reading" aria-live="polite">
        {!chosen && (
          <p class="muted">Choose a cell to see its address, or a slot to see what reaches it.</p>
        )}
        {chosen && (chosen.cell ? <Arithmetic {...chosen.cell} /> : <Slot span={chosen.span} />)}
        {chosen && <Aliases span={chosen.span} />}
      </div>
      <button
        type="button"
        aria-expanded={isSliding()}
        disabled={adjustable.value.length === 0}
        onClick={toggleSliders}
      >
        <Icon name="sliders" /> <span class="wide-only">Sliders</span>
      </button>
    </div>
  );
}
