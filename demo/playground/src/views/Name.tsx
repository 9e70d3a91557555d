import { clipped, elementName } from "../picture/words.ts";
import { colourOf } from "../state/workbench.ts";

/** A tensor's name, or one of its elements, in the tensor's colour. */
export function Name({ of, index = [] }: { of: string; index?: number[] }) {
  return <code class={`name ${colourOf(of)}`}>{elementName(clipped(of, 30), index)}</code>;
}

export function Names({ of }: { of: string[] }) {
  const shown = of.slice(0, 5);
  const separator = (at: number) => (at === 0 ? "" : at === of.length - 1 ? " and " : ", ");
  return (
    <>
      {shown.map((name, at) => (
        <span key={name}>
          {separator(at)}
          <Name of={name} />
        </span>
      ))}
      {of.length > shown.length && ` and ${of.length - shown.length} more`}
    </>
  );
}
