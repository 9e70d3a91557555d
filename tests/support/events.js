import * as sw from "stridewise";

/** What the observer reports while `run` runs. */
export function eventsOf(run) {
  const events = [];
  const stop = sw.observe((event) => void events.push(event));
  try {
    run();
  } finally {
    stop();
  }
  return events;
}
