import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { itemSizes } from "stridewise";
import { boxOf } from "../../picture/card-layout.ts";
import { aliasesIn } from "../../picture/elements.ts";
import { layoutScene, type Panel } from "../../picture/scene.ts";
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
  const lowest = cards.filter(({ y }) => y === cards[cards.length - 1].y);
  return (
    <g class="wires">
      {lowest.flatMap((card) =>
        aliasesIn(card.tensor, span, MAX_WIRES).indices.map((index) => {
          const box = boxOf(card, index);
          if (!box) return null;
          const [x1, y1] = [
            card.x + card.origin.x + box.x + box.width / 2,
            card.y + card.origin.y + box.y + box.height,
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

export function Picture() {
  const frame = useRef<HTMLDivElement>(null);
  const width = useSignal(0);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const measure = () => {
      const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      width.value = Math.max(300, Math.floor((element.clientWidth / rem) * UNITS_PER_REM));
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  const now = step.value;
  const scene = useMemo(
    () => (now && width.value > 0 ? layoutScene(now, contents.value, width.value) : null),
    [now, contents.value, width.value],
  );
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
