// The lesson file format, which docs/playground.md describes.
export interface Lesson {
  id: string;
  title: string;
  summary: string;
  question: string;
  /** Runs while the question is open. */
  setup: string;
  /** The lines that the question is about. They run only once it is answered. */
  asked: string;
  choices: { text: string; right: boolean }[];
  reveal: string;
  task: string;
  starter: string;
  solution: string;
  /** Python that runs after an attempt, and asserts what the task asks for. */
  check: string;
}

const CODE = /```python\n(.*?)```/gs;

/** `file` is the file's name, such as `01-flat-memory.md`. */
export function parseLesson(file: string, content: string): Lesson {
  const [head, ...parts] = content
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n")
    .split(/^## (?=\w+$)/m);
  const lacking = (what: string) => new Error(`${file} needs ${what}`);
  const section = (name: string, blocks: number) => {
    const body = parts.find((part) => part.startsWith(`${name}\n`))?.slice(name.length);
    if (body === undefined) throw lacking(`a "## ${name}" section`);
    const code = [...body.matchAll(CODE)].map((match) => match[1]);
    if (code.length !== blocks)
      throw lacking(`${blocks} python blocks under "## ${name}", not ${code.length}`);
    return { prose: body.replace(CODE, "").trim(), code };
  };
  const [, title, summary] = head.match(/^# ([^\n]+)\n+(.+)/s) ?? [];
  if (!title) throw lacking("a title and a summary");
  const question = section("Question", 2);
  const exercise = section("Exercise", 2);
  const choices = [...section("Prediction", 0).prose.matchAll(/^- \[([ x])\] (.+)$/gm)].map(
    ([, mark, text]) => ({ text, right: mark === "x" }),
  );
  if (choices.filter(({ right }) => right).length !== 1)
    throw lacking('exactly one choice marked "[x]"');
  return {
    id: file.replace(/^\d+-|\.md$/g, ""),
    title,
    summary: summary.trim(),
    question: question.prose,
    setup: question.code[0],
    asked: question.code[1],
    choices,
    reveal: section("Reveal", 0).prose,
    task: exercise.prose,
    starter: exercise.code[0],
    solution: exercise.code[1],
    check: section("Check", 1).code[0],
  };
}

/** The part of the starter above the learner's own lines. */
export const given = ({ starter }: Lesson) => `${starter.split("# your turn")[0]}# your turn\n`;

export const solved = (lesson: Lesson) => given(lesson) + lesson.solution;
