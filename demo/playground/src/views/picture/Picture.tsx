import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { itemSizes } from "stridewise";
import { boxOf } from "../../picture/card-layout.ts";
import { aliasesIn } from "../../picture/elements.ts";
import { fitScene, type Panel } from "../../picture/scene.ts";
import { slotBox } from "../../picture/strip-layout.ts";
import { colourOf, contents, focus, step } from "../../state/workbench.ts";
import { Card } from "./Card.tsx";
import { Strip, StripHeading } from "./Strip.tsx";

/** The picture is drawn in units of which this many make a rem, so it grows with the text. */
const UNITS_PER_REM = 14;
const MAX_WIRES = 4;

/** Curves from the lit cells of the cards just above the strip down to their slot. */
function Wires({ cards, strip }: Panel) {
  const span = focus.value?.span;
  if (span?.storage !== strip.storage.number || span.start < 0 || span.end > strip.storage.nbytes)
    return null;
  const unit = itemSizes[strip.dtype];
  const slot = slotBox(strip, span.start / unit, (span.end - span.start) / unit);
  const [x2, y2] = [strip.x + slot.x + slot.width / 2, strip.y + slot.y];
  const lowest = cards.filter(
    ({ y, height }) => y === cards[cards.length - 1].y && y + height < strip.y,
  );
  return (
    <g class="wires">
      {lowest.flatMap((card) =>
        aliasesIn(card.tensor, span, MAX_WIRES).indices.map((index) => {
          const box = boxOf(card, index);
          if (!box) return null;
          // With cells below it, the wire runs down the gap beside them.
          const covered = card.cells.some(({ x, y }) => x === box.x && y > box.y);
          const [x1, y1] = [
            card.x + card.origin.x + box.x + box.width / (covered ? 1 : 2),
            card.y + card.origin.y + box.y + box.height - (covered ? 4 : 0),
          ];
          const middle = (card.y + card.height + strip.y) / 2 - 8;
          return (
            <path
              key={`${card.tensor.name}${index}`}
              class={colourOf(card.tensor.name)}
              d={`M${x1} ${y1}V${card.y + card.height - 8}C${x1} ${middle + 14} ${x2} ${middle - 14} ${x2} ${Math.max(middle, y2 - 14)}`}
            />
          );
        }),
      )}
    </g>
  );
}

/** The room for the picture, in its own units. Where the whole page scrolls, any height will do. */
function roomIn(frame: HTMLElement): { width: number; height: number } {
  const stage = frame.parentElement ?? frame;
  const unit =
    Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / UNITS_PER_REM;
  const scrolls = getComputedStyle(stage).overflowY !== "visible";
  const height = scrolls ? stage.clientHeight - frame.offsetTop - 8 : Infinity;
  return {
    width: Math.max(300, Math.floor(frame.clientWidth / unit)),
    height: Math.floor(height / unit),
  };
}

/** Scrolls to the step's explanation, or else to the card that it made. */
function revealNews(frame: HTMLElement | null): void {
  const stage = frame?.parentElement;
  const news = stage?.querySelector(".explanation, .made")?.getBoundingClientRect();
  if (!stage || !news) return;
  const { top, bottom } = stage.getBoundingClientRect();
  if (news.top < top || news.bottom > bottom) stage.scrollTop += news.top - top - UNITS_PER_REM;
}

export function Picture() {
  const frame = useRef<HTMLDivElement>(null);
  const [width, height] = [useSignal(0), useSignal(0)];
  const now = step.value;
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element?.parentElement) return;
    const measure = () => {
      const room = roomIn(element);
      width.value = room.width;
      height.value = room.height;
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element.parentElement);
    measure();
    return () => observer.disconnect();
  }, [now]);
  const scene = useMemo(
    () =>
      now && width.value > 0 ? fitScene(now, contents.value, width.value, height.value) : null,
    [now, contents.value, width.value, height.value],
  );
  useLayoutEffect(() => revealNews(frame.current), [scene]);
  return (
    <div ref={frame}>
      {scene && scene.panels.length > 0 ? (
        // biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset
        <svg
          class="picture"
          viewBox={`0 0 ${scene.width} ${scene.height}`}
          role="group"
          aria-label="Tensors and their storages"
        >
          {scene.panels.map((panel) => (
            <g key={panel.strip.storage.number} transform={`translate(${panel.x} ${panel.y})`}>
              <rect
                class="panel"
                x={0.5}
                y={0.5}
                width={panel.width - 1}
                height={panel.height - 1}
                rx={12}
              />
              {panel.cards.map((card) => (
                <Card key={card.tensor.name} card={card} />
              ))}
              <Wires {...panel} />
              <StripHeading strip={panel.strip} />
              <Strip strip={panel.strip} />
            </g>
          ))}
        </svg>
      ) : (
        <p class="empty">
          No tensors yet. Try <code>x = torch.arange(6)</code>
        </p>
      )}
    </div>
  );
}
