const [WIDTH, HEIGHT, LEFT, EDGE] = [250, 92, 34, 8];

export const MAX_POINTS = 48;

/** Slots against the order in which they are visited. Even steps make a straight line. */
export function Walk({ slots, label }: { slots: ArrayLike<number>; label: string }) {
  const shown = Array.from({ length: Math.min(slots.length, MAX_POINTS) }, (_, at) => slots[at]);
  if (shown.length < 2) return null;
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  const left = Math.max(LEFT, String(high).length * 6 + 12);
  const points = shown.map((slot, at) => [
    left + (at * (WIDTH - left - EDGE)) / (shown.length - 1),
    HEIGHT - 22 - ((slot - low) * (HEIGHT - 22 - EDGE)) / (high - low || 1),
  ]);
  return (
    <svg
      class="walk"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={`${label}: slots ${shown.join(", ")}`}
    >
      <text x={left - 8} y={EDGE + 3} text-anchor="end">
        {high}
      </text>
      <text x={left - 8} y={HEIGHT / 2 - 4} text-anchor="end">
        slot
      </text>
      <text x={left - 8} y={HEIGHT - 19} text-anchor="end">
        {low}
      </text>
      <text x={WIDTH - EDGE} y={HEIGHT - 3} text-anchor="end">
        {label}
        {slots.length > shown.length && `, first ${shown.length}`}
      </text>
      <polyline points={points.join(" ")} />
      {points.map(([x, y]) => (
        <circle key={x} cx={x} cy={y} r={shown.length > 24 ? 1.8 : 3} />
      ))}
    </svg>
  );
}
