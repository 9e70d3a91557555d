import { useEffect, useMemo } from "preact/hooks";
import type { TensorState } from "../run/model.ts";
import type { Adjustment } from "../state/adjust.ts";
import { adjust, adjustable, adjusted, sliding } from "../state/sliders.ts";
import { adjusting, colourOf, selection, step } from "../state/workbench.ts";
import { Icon } from "./Icon.tsx";

interface SliderProps {
  label: string;
  value: number;
  range: [number, number];
  onMove(value: number): void;
}

function Slider({ label, value, range: [low, high], onMove }: SliderProps) {
  return (
    <label class="slider">
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        min={Math.min(low, value)}
        max={Math.max(high, value)}
        value={value}
        onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
      />
      <code>{value}</code>
    </label>
  );
}

function LayoutSliders({ tensor, plan }: { tensor: TensorState; plan: Adjustment }) {
  const { shape, strides, offset } = sliding.value?.layout ?? tensor;
  // The ranges are fixed when the sliders open, or they would run away from the thumb.
  const [maxSize, maxStride] = useMemo(
    () =>
      [shape, strides].map((values) => Math.max(8, ...values.map((value) => 2 * Math.abs(value)))),
    [tensor.storage, shape.length],
  );
  // On a phone the sliders would otherwise cover the card that they change, as would a refusal.
  useEffect(() => {
    document.querySelector("stridewise-view")?.reveal(tensor.name);
  }, [tensor.name, step.value?.refusal?.kind]);
  return (
    <div class={`slider-grid ${colourOf(tensor.name)}`}>
      {shape.flatMap((size, dim) => [
        <Slider
          key={`size${dim}`}
          label={`shape[${dim}]`}
          value={size}
          range={[0, maxSize]}
          onMove={(value) => adjust({ shape: shape.with(dim, value), strides, offset })}
        />,
        <Slider
          key={`stride${dim}`}
          label={`strides[${dim}]`}
          value={strides[dim]}
          range={[plan.spellsNegativeStrides ? -maxStride : 0, maxStride]}
          onMove={(value) => adjust({ shape, strides: strides.with(dim, value), offset })}
        />,
      ])}
      <Slider
        label="offset"
        value={offset}
        range={plan.offsets}
        onMove={(value) => adjust({ shape, strides, offset: value })}
      />
    </div>
  );
}

export function Sliders() {
  const chosen = adjusted.value;
  if (!chosen) return null;
  const { line, addsLine } = chosen.plan;
  return (
    <div class="sliders">
      <div>
        <select
          aria-label="Tensor to adjust"
          value={chosen.tensor.name}
          onChange={(event) => (adjusting.value = event.currentTarget.value)}
        >
          {adjustable.value.map(({ tensor: { name } }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <p class="muted">{addsLine ? "Adds a view" : `Rewrites line ${line}`}</p>
      </div>
      <LayoutSliders {...chosen} />
    </div>
  );
}

const isSliding = () => adjustable.value.some(({ tensor }) => tensor.name === adjusting.value);

function toggleSliders() {
  const names = adjustable.value.map(({ tensor }) => tensor.name);
  const chosen = selection.value && "tensor" in selection.value ? [selection.value.tensor] : [];
  const preferred = [...chosen, ...(step.value?.made ?? [])].find((name) => names.includes(name));
  adjusting.value = isSliding() ? null : (preferred ?? names[names.length - 1]);
}

export function SlidersButton() {
  return (
    <button
      type="button"
      aria-expanded={isSliding()}
      disabled={adjustable.value.length === 0}
      onClick={toggleSliders}
    >
      <Icon name="sliders" /> <span class="wide-only">Sliders</span>
    </button>
  );
}
