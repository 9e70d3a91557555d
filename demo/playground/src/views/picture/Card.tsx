// biome-ignore-all lint/a11y/noStaticElementInteractions: the card takes the keys for its cells
// biome-ignore-all lint/a11y/noNoninteractiveTabindex: the card is an application of arrow keys
import { useMemo } from "preact/hooks";
import {
  boxOf,
  type CardLayout,
  type Cell,
  CHAR,
  FACTS_TOP,
  indexInPlane,
  LINE,
  PADDING,
} from "../../picture/card-layout.ts";
import { aliasesIn, countOf, indexAt, spanOf, touches } from "../../picture/elements.ts";
import { heatImage, valueRange } from "../../picture/heat.ts";
import { signed, tuple } from "../../picture/words.ts";
import type { TensorState } from "../../run/model.ts";
import { colourOf, focus, selection, step } from "../../state/workbench.ts";
import { classes, cornerFlag, sharesOf, wasWritten } from "./marks.ts";

const MAX_PINS = 24;

function choose({ name }: TensorState, index: number[]): void {
  selection.value = { tensor: name, index };
}

const chosenIndex = ({ name }: TensorState) =>
  focus.value?.cell?.tensor.name === name ? focus.value.cell.index : null;

/** Left and right go through the elements in logical order; up and down move by a row. */
function onKey(event: KeyboardEvent, tensor: TensorState): void {
  const { shape } = tensor;
  const row = shape.length > 1 ? shape[shape.length - 1] : 1;
  const count = countOf(tensor);
  const moves: Record<string, number> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -row,
    ArrowDown: row,
    Home: -count,
    End: count,
    Enter: 0,
    " ": 0,
  };
  if (event.key === "Escape") selection.value = null;
  if (!(event.key in moves) || count === 0) return;
  event.preventDefault();
  const position = chosenIndex(tensor)?.reduce((sum, at, dim) => sum * shape[dim] + at, 0);
  const next = position === undefined ? 0 : position + moves[event.key];
  if (event.key.startsWith("Arrow") && (next < 0 || next >= count)) return;
  choose(tensor, indexAt(shape, Math.max(0, Math.min(count - 1, next))));
}

function CellBox({ cell, tensor }: { cell: Cell; tensor: TensorState }) {
  const { x, y, width, height, index, slot, text } = cell;
  const span = spanOf(tensor, slot);
  const refusal = step.value?.refusal;
  const outside =
    tensor.role === "refused" && refusal?.kind === "bounds" && (slot < 0 || slot >= refusal.slots);
  const lit = touches(span, focus.value?.span ?? null);
  return (
    <g
      class={classes(
        "cell",
        lit && "lit",
        outside && "outside",
        String(chosenIndex(tensor)) === String(index) && "chosen",
      )}
      data-index={String(index)}
      onClick={() => choose(tensor, index)}
    >
      <rect x={x + 1} y={y + 1} width={width - 2} height={height - 2} rx={4} />
      {wasWritten(span) && <path class="written" d={cornerFlag(x + width, y)} />}
      <text x={x + width / 2} y={y + height / 2 + 4.5}>
        {outside ? "×" : text}
      </text>
    </g>
  );
}

/** Arrows from the first cell to its neighbours, labelled with the strides that lead there. */
function StrideArrows({ cells: [first], tensor: { shape, strides } }: CardLayout) {
  const [across, down] = [-1, -2].map((dim) =>
    (shape.at(dim) ?? 0) > 1 ? strides.at(dim) : undefined,
  );
  const { width, height } = first;
  return (
    <g class="stride-arrows">
      {across !== undefined && (
        <>
          <path d={`M${width / 2} -2q${width / 2} -12 ${width} 0m-1.5 -5l1.5 5l-5.2 0.4`} />
          <text x={width} y={-12} text-anchor="middle">
            {signed(across)}
          </text>
        </>
      )}
      {down !== undefined && (
        <>
          <path d={`M-2 ${height / 2}q-12 ${height / 2} 0 ${height}m-5 -1.5l5 1.5l0.4 -5.2`} />
          <text x={-11} y={height + 4} text-anchor="end">
            {signed(down)}
          </text>
        </>
      )}
    </g>
  );
}

function HeatMaps({ card }: { card: CardLayout }) {
  const { planes, reader, tensor } = card;
  const images = useMemo(() => {
    const range = valueRange(
      planes.map(({ plane }) => plane),
      reader,
    );
    return planes.map(({ plane }) => heatImage(plane, reader, range));
  }, [card]);
  const chosen = chosenIndex(tensor);
  const pins = [
    ...aliasesIn(tensor, focus.value?.span ?? null, MAX_PINS).indices,
    ...(chosen ? [chosen] : []),
  ];
  return (
    <>
      {planes.map((box, at) => {
        const { x, y, width, height } = box;
        return (
          <g
            key={at}
            class="heat"
            onClick={(event) => choose(tensor, indexInPlane(box, tensor, sharesOf(event)))}
          >
            <rect {...{ x, y, width, height }} />
            <image {...{ x, y, width, height }} href={images[at]} preserveAspectRatio="none" />
          </g>
        );
      })}
      {pins.map((index, at) => {
        const box = boxOf(card, index);
        return box && <circle key={at} class="pin" cx={box.x + 5} cy={box.y + 5} r={4.5} />;
      })}
    </>
  );
}

export function Card({ card }: { card: CardLayout }) {
  const { x, y, width, height, tensor, title, facts, origin, cells, planes, captions } = card;
  const { name, shape, strides, offset, dtype, role } = tensor;
  const state =
    role === "refused" ? "out of bounds" : tensor.contiguous ? "contiguous" : "not contiguous";
  const stateTop = FACTS_TOP + facts.length * LINE;
  return (
    <g
      class={classes("card", colourOf(name), role, step.value?.made.includes(name) && "made")}
      transform={`translate(${x} ${y})`}
      data-tensor={name}
      tabindex={0}
      aria-label={`${name}: ${dtype}, shape ${tuple(shape)}, strides ${tuple(strides)}, offset ${offset}, ${state}. Arrow keys choose an element.`}
      onKeyDown={(event) => onKey(event, tensor)}
    >
      <rect class="frame" width={width} height={height} rx={9} />
      <rect
        class="name-plate"
        x={PADDING}
        y={8}
        width={title.length * 15 * CHAR + 14}
        height={22}
        rx={6}
      />
      <text class="title" x={PADDING + 7} y={24}>
        {title}
      </text>
      <text class="small" x={width - PADDING} y={23} text-anchor="end">
        {dtype}
      </text>
      {facts.map(([label, text], at) => (
        <text key={label} y={FACTS_TOP + at * LINE}>
          <tspan class="label" x={PADDING}>
            {label}
          </tspan>{" "}
          <tspan class="fact" x={PADDING + 54}>
            {text}
          </tspan>
        </text>
      ))}
      <path
        class="contiguity"
        d={`M${PADDING} ${stateTop - 4}h14`}
        stroke-dasharray={tensor.contiguous && role !== "refused" ? undefined : "3 2.5"}
      />
      <text class="label" x={PADDING + 20} y={stateTop}>
        {state}
      </text>
      <g transform={`translate(${origin.x} ${origin.y})`}>
        {cells.length > 1 && <StrideArrows {...card} />}
        {cells.map((cell) => (
          <CellBox key={String(cell.index)} cell={cell} tensor={tensor} />
        ))}
        {planes.length > 0 && <HeatMaps card={card} />}
        {captions.map((caption) => (
          <text key={caption.text} class="small" x={caption.x + 1} y={caption.y}>
            {caption.text}
          </text>
        ))}
      </g>
    </g>
  );
}
