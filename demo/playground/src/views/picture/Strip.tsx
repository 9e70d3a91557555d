// biome-ignore-all lint/a11y/noStaticElementInteractions: the strip takes the keys for its slots
// biome-ignore-all lint/a11y/noNoninteractiveTabindex: the strip is an application of arrow keys
import { useMemo } from "preact/hooks";
import { itemSizes } from "stridewise";
import { CHAR } from "../../picture/card-layout.ts";
import { countOf, reachOf, spanOf, touches } from "../../picture/elements.ts";
import { heatImage, type Plane, stretchMeans, valueRange } from "../../picture/heat.ts";
import {
  chipsOf,
  headingOf,
  LANE,
  type Lane,
  RULER,
  SLOT,
  type StripLayout,
  slotBox,
  slotText,
} from "../../picture/strip-layout.ts";
import { plural } from "../../picture/words.ts";
import { colourOf, focus, selection, step } from "../../state/workbench.ts";
import { classes, cornerFlag, sharesOf, wasWritten } from "./marks.ts";

const BINS = 240;
const MIN_FONT = 7.5;

type Props = { strip: StripLayout };

const spanAt = ({ storage, dtype }: StripLayout, slot: number) =>
  spanOf({ storage: storage.number, dtype }, slot);
const laneTop = (at: number) => SLOT + 4 + at * LANE;
const laneColour = ({ tensor }: Lane) => (tensor ? colourOf(tensor.name) : "hue-none reads");

function choose(strip: StripLayout, slot: number): void {
  if (strip.count === 0) return;
  const byte = spanAt(strip, Math.max(0, Math.min(strip.count - 1, slot))).start;
  selection.value = { storage: strip.storage.number, byte };
}

function chosenSlot({ storage, dtype }: StripLayout): number | null {
  const span = focus.value?.span;
  return span?.storage === storage.number ? Math.floor(span.start / itemSizes[dtype]) : null;
}

function onKey(event: KeyboardEvent, strip: StripLayout): void {
  const jump = strip.band ? Math.ceil(strip.count / 50) : strip.perRow;
  const moves: Record<string, number> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -jump,
    ArrowDown: jump,
    Home: -Infinity,
    End: Infinity,
    Enter: 0,
    " ": 0,
  };
  if (event.key === "Escape") selection.value = null;
  if (!(event.key in moves)) return;
  event.preventDefault();
  const slot = chosenSlot(strip);
  choose(strip, slot === null ? 0 : slot + moves[event.key]);
}

function Slots({ strip }: Props) {
  const lit = focus.value?.span ?? null;
  return (
    <>
      {Array.from({ length: strip.count }, (_, slot) => {
        const { x, y, width, height } = slotBox(strip, slot);
        const span = spanAt(strip, slot);
        // A lit slot's thick edge must clear the next slot, which is drawn over it.
        const inset = touches(span, lit) ? 1.2 : 0;
        return (
          <g
            key={slot}
            class={classes("slot", touches(span, lit) && "lit")}
            data-slot={slot}
            onClick={() => choose(strip, slot)}
          >
            <text class="small" x={x + width / 2} y={y - 4}>
              {slot}
            </text>
            <rect x={x + inset} y={y} width={width - 2 * inset} height={height} />
            {wasWritten(span) && <path class="written" d={cornerFlag(x + width, y)} />}
            <text x={x + width / 2} y={y + height / 2 + 4.5}>
              {slotText(strip, slot)}
            </text>
          </g>
        );
      })}
    </>
  );
}

function Chips({ strip, lane, top }: Props & { lane: Lane; top: number }) {
  const chips = useMemo(
    () => [...chipsOf(lane)].filter(([slot]) => slot >= 0 && slot * lane.span < strip.count),
    [lane],
  );
  const reached = new Set(chips.map(([slot]) => slot));
  const skipped = Array.from({ length: strip.count }, (_, slot) => slot).filter(
    (slot) => !reached.has(Math.floor(slot / lane.span)),
  );
  const dots = skipped
    .map((slot) => slotBox(strip, slot))
    .map(({ x, y, width }) => `M${x + width / 2} ${y + top + 8.5}h0`);
  return (
    <>
      {" "}
      <path class="skipped" d={dots.join("")} />
      {chips.map(([slot, index]) => {
        const first = slot * lane.span;
        const { x, y, width } = slotBox(strip, first, lane.span);
        const span = { ...spanAt(strip, first), end: spanAt(strip, first + lane.span).start };
        const sizeFor = (text: string) => Math.min(10.5, (width - 4) / (text.length * CHAR));
        const label =
          sizeFor(index) < MIN_FONT && !/\d\d/.test(index) ? index.replaceAll(",", "") : index;
        const size = sizeFor(label);
        return (
          <g
            key={slot}
            class={classes("chip", touches(span, focus.value?.span ?? null) && "lit")}
            onClick={() => choose(strip, first)}
          >
            <rect x={x + 1.5} y={y + top} width={width - 3} height={LANE - 4} rx={4} />
            {size >= MIN_FONT && (
              <text x={x + width / 2} y={y + top + 12} font-size={size}>
                {label}
              </text>
            )}
          </g>
        );
      })}
    </>
  );
}

/** The share of each stretch of the storage that a lane reaches, as runs of equal share. */
function coverage(
  { count }: StripLayout,
  { slots, span, tensor }: Lane,
): { from: number; to: number; share: number }[] {
  if (!slots) {
    const [low, high] = tensor && countOf(tensor) > 0 ? reachOf(tensor) : [0, -1];
    return [
      {
        from: Math.max(0, low * span) / count,
        to: Math.min(count, (high + 1) * span) / count,
        share: 0.5,
      },
    ];
  }
  const bins = Math.max(1, Math.min(BINS, Math.floor(count / span)));
  const hits = new Float64Array(bins);
  for (let at = 0; at < slots.length; at++) hits[Math.floor((slots[at] * span * bins) / count)]++;
  const runs: ReturnType<typeof coverage> = [];
  for (const [bin, hit] of hits.entries()) {
    const share = Math.min(1, hit && Math.max(1, Math.round((4 * hit * span * bins) / count)) / 4);
    const last = runs.at(-1);
    if (last?.share === share) last.to = (bin + 1) / bins;
    else runs.push({ from: bin / bins, to: (bin + 1) / bins, share });
  }
  return runs.filter(({ share }) => share > 0);
}

function Coverage({ strip, lane, top }: Props & { lane: Lane; top: number }) {
  const runs = useMemo(() => coverage(strip, lane), [lane]);
  const room = strip.width - strip.labelWidth;
  return (
    <>
      {runs.map(({ from, to, share }) => {
        const height = Math.max(4, share * (LANE - 6));
        return (
          to > from && (
            <rect
              key={from}
              class="coverage"
              x={strip.labelWidth + from * room}
              y={RULER + top + (LANE - 4 - height) / 2}
              width={Math.max(1.5, (to - from) * room)}
              height={height}
            />
          )
        );
      })}
    </>
  );
}

function Band({ strip }: Props) {
  const { labelWidth, count, reader } = strip;
  const box = { x: labelWidth, y: RULER, width: strip.width - labelWidth, height: SLOT };
  const image = useMemo(() => {
    const plane: Plane = { shape: [1, Math.max(1, count)], strides: [0, 1], offset: 0 };
    const means = stretchMeans(reader, count);
    return heatImage(plane, means, valueRange([plane], means));
  }, [strip]);
  const chosen = chosenSlot(strip);
  return (
    <>
      <text class="small" x={box.x} y={RULER - 4}>
        0
      </text>
      <text class="small" x={strip.width} y={RULER - 4} text-anchor="end">
        {count - 1}
      </text>
      <g class="heat" onClick={(event) => choose(strip, Math.floor(sharesOf(event)[1] * count))}>
        <rect {...box} />
        <image {...box} href={image} preserveAspectRatio="none" />
      </g>
      {chosen !== null && chosen >= 0 && chosen < count && (
        <rect
          class="pin"
          x={slotBox(strip, chosen).x - 2}
          y={RULER - 2}
          width={4}
          height={SLOT + 4}
          rx={2}
        />
      )}
    </>
  );
}

export function StripHeading({ strip: { storage, x, y, width, byBytes } }: Props) {
  const { name, size, version, badge } = headingOf(storage);
  const now = step.value;
  const moved =
    now?.writes.some((write) => write.storage === storage.number) ||
    (now?.refusal?.kind === "version" && now.refusal.storage === storage.number);
  return (
    <g class="storage-heading" transform={`translate(${x} ${y - 12})`}>
      <text>
        <tspan class="storage-name">{name}</tspan>{" "}
        <tspan class="label" dx={3}>
          {size}
          {byBytes && width > 280 && ", byte by byte"}
        </tspan>
      </text>
      <g key={storage.version} class={classes("version", moved && "moved")}>
        <rect x={width - badge} y={-14} width={badge} height={20} rx={10} />
        <text x={width - badge / 2} y={0}>
          {version}
        </text>
      </g>
    </g>
  );
}

export function Strip({ strip }: Props) {
  const { storage, lanes, band, count, perRow, rowHeight } = strip;
  const unit = strip.byBytes ? "byte" : "slot";
  const rows = Array.from(
    { length: Math.max(1, Math.ceil(count / perRow)) },
    (_, row) => row * rowHeight + RULER,
  );
  const Marks = band ? Coverage : Chips;

  return (
    <g
      class="strip"
      transform={`translate(${strip.x} ${strip.y})`}
      data-storage={storage.number}
      tabindex={0}
      aria-label={`Storage ${storage.number}: ${plural(count, unit)}, version ${storage.version}. Arrow keys choose a ${unit}.`}
      onKeyDown={(event) => onKey(event, strip)}
    >
      <rect class="frame" x={-5} y={-2} width={strip.width + 10} height={strip.height + 6} rx={8} />
      {rows.map((top) => (
        <text key={top} class="small" y={top - 4}>
          {unit}
        </text>
      ))}
      {band ? <Band strip={strip} /> : <Slots strip={strip} />}
      {lanes.map((lane, at) => (
        <g key={at} class={`lane ${laneColour(lane)}`}>
          {rows.map((top) => (
            <g key={top} transform={`translate(0 ${top + laneTop(at)})`}>
              <text class="lane-name" y={12.5}>
                {lane.label}
              </text>
            </g>
          ))}
          <Marks strip={strip} lane={lane} top={laneTop(at)} />
        </g>
      ))}
    </g>
  );
}
