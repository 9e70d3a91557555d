import { racing, results, startRace } from "../labs/race.ts";
import { type RaceCase, type RaceResult, raceCases } from "../labs/race-cases.ts";
import { complain } from "../state/notice.ts";

const RUNNERS = [
  ["loop", "JS loop", "hue-1"],
  ["simd", "stridewise", "hue-0"],
  ["memcpy", "memcpy", "hue-none"],
] as const;

function Heat({ title, python, dtype, shape, result }: RaceCase & { result?: RaceResult }) {
  const times = result?.milliseconds;
  const fastest = times ? Math.min(...Object.values(times)) : 0;
  return (
    <li>
      <h3>
        {title} <code>{python}</code>
      </h3>
      <p class="muted">
        {dtype}, {shape.join(" × ")}
        {result && (
          <>
            , kernel <code>{result.kernel}</code>
          </>
        )}
      </p>
      {RUNNERS.map(([key, label, colour]) => (
        <div key={key} class={`bar ${colour}`}>
          <span>{label}</span>
          <span class="rail">
            <span style={{ width: `${times ? (100 * fastest) / times[key] : 0}%` }} />
          </span>
          <code>{times ? `${(result.bytes / times[key] / 1e6).toFixed(1)} GB/s` : "–"}</code>
        </div>
      ))}
      <p class="ratio">
        {times && result.agree && (
          <>
            <b>{(times.loop / times.simd).toFixed(1)}×</b> the loop's speed, in{" "}
            {(times.simd / times.memcpy).toFixed(1)}× memcpy's time
          </>
        )}
        {result?.agree === false && "The two copies differ, so these times mean nothing."}
      </p>
    </li>
  );
}

export function Race() {
  const start = () =>
    startRace().catch((error: Error) => {
      complain(`The race could not run: ${error.message}.`);
    });
  return (
    <main class="page">
      <h2>How fast can a view become dense?</h2>
      <p class="lead">
        The core's SIMD copy races a plain JavaScript loop, here in your browser. A memcpy of as
        many bytes sets the pace. Longer bars are faster.
      </p>
      <div class="row">
        <button type="button" class="primary" aria-disabled={racing.value} onClick={start}>
          {results.value.length > 0 ? "Race again" : "Start the race"}
        </button>
        <span class="muted" role="status">
          {racing.value
            ? `Running ${results.value.length + 1} of ${raceCases.length}…`
            : results.value.length > 0 && "Done. Each bar is the median of its rounds."}
        </span>
      </div>
      <ul class="race">
        {raceCases.map((each, at) => (
          <Heat key={each.title} {...each} result={results.value[at]} />
        ))}
      </ul>
    </main>
  );
}
