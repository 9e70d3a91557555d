const PATHS = {
  back: "M10 3.5 5.5 8l4.5 4.5",
  forward: "M6 3.5 10.5 8 6 12.5",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5",
  sliders: "M2 4.5h12M2 11.5h12M6 2.5v4M10.5 9.5v4",
  check: "m3 8.5 3.2 3.2L13 4.5",
  cross: "m4 4 8 8M12 4l-8 8",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
