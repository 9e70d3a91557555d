/** A link to another page of the playground, as in `[the race](#race)`. */
const LINK = /\[([\w ]+)\]\((#[\w=-]+)\)/;

function linked(text: string) {
  const pieces = text.split(LINK);
  return pieces.map((piece, at) => {
    if (at % 3 === 0) return piece;
    return (
      at % 3 === 1 && (
        <a key={at} href={pieces[at + 1]}>
          {piece}
        </a>
      )
    );
  });
}

/** Text in which `backticks` mark code. Nothing in it is read as HTML. */
export function Inline({ text }: { text: string }) {
  return (
    <>
      {text.split("`").map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : linked(piece)))}
    </>
  );
}

export function Prose({ text }: { text: string }) {
  return (
    <>
      {text.split(/\n{2,}/).map((paragraph) => (
        <p key={paragraph}>
          <Inline text={paragraph} />
        </p>
      ))}
    </>
  );
}
