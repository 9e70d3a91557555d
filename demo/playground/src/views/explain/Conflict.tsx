import type { VersionConflict } from "../../run/model.ts";
import { goToStep, run, stepIndex } from "../../state/workbench.ts";
import { Name } from "../Name.tsx";

export function Conflict(conflict: VersionConflict) {
  const { savedBy, modifiedBy, savedVersion, currentVersion, storage, wrongGradients } = conflict;
  const events = [
    [
      conflict.savedAt,
      "Saved here",
      `${savedBy} keeps ${storage ? `storage ${storage}` : "a tensor"} at version ${savedVersion}`,
    ],
    [
      conflict.overwrittenAt,
      "Overwritten here",
      `${modifiedBy} takes it to version ${currentVersion}`,
    ],
    [stepIndex.value, "Needed here", `backward expects version ${savedVersion}`],
  ] as const;
  return (
    <section class="explanation refused">
      <div>
        <h2>Backward needs values that were overwritten</h2>
        <ol class="conflict">
          {events.map(([at, title, detail], order) => (
            <li key={title}>
              <button type="button" onClick={() => goToStep(at)}>
                <b>
                  <span class="order">{"ABC"[order]}</span> {title}, line {run.value.steps[at].line}
                </b>
                <code>{run.value.steps[at].text}</code>
                <span class="muted">{detail}</span>
              </button>
            </li>
          ))}
        </ol>
        {wrongGradients.map(({ leaf, values }) => (
          <p key={leaf} class="wrong-gradient">
            Without the check, <Name of={`${leaf}.grad`} /> would silently get <code>{values}</code>
          </p>
        ))}
      </div>
    </section>
  );
}
