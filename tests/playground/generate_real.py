"""Records what real PyTorch, NumPy and einops do with the lessons and the scripts in fixtures/.

    python tests/playground/generate_real.py [FILE...]

With no FILE it records everything. The recording of `name.txt` is `name.jsonl.gz`.

- In scripts/, each script stands under a line `# --- name`. What precedes the first begins each.
- In calls/, the lines before the first blank one make inputs, and each later line is a call. A line
  with `{a|b}` stands for one with `a` and one with `b`. Statements may come first, ended by `; `.
"""

import gzip
import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from recording import record

FIXTURES = Path(__file__).parent / "fixtures"
LESSONS = Path(__file__).parent / "../../demo/playground/lessons"


def lessons() -> Iterator[tuple[str, str]]:
    for path in sorted(LESSONS.glob("*.md")):
        setup, asked, starter, solution, _ = re.findall(r"```python\n(.*?)```", path.read_text(), re.S)
        name = path.stem.split("-", 1)[1]
        yield f"{name}: reveal", setup + asked
        yield f"{name}: starter", starter
        yield f"{name}: solution", starter.split("# your turn")[0] + "# your turn\n" + solution


def scripts(path: Path) -> Iterator[tuple[str, str]]:
    parts = re.split(r"^# --- (.+)\n", path.read_text(), flags=re.M)
    return zip(parts[1::2], (parts[0] + body for body in parts[2::2]))


def expanded(line: str) -> Iterator[str]:
    parts = re.split(r"\{([^{}]*\|[^{}]*)\}", line)
    choices = [part.split("|") if at % 2 else [part] for at, part in enumerate(parts)]
    return map("".join, itertools.product(*choices))


def calls(path: Path) -> Iterator[tuple[str, str]]:
    """A script for each call: the inputs that it names, the call, and a use of its result."""
    head, body = path.read_text().split("\n\n", 1)
    for line in body.splitlines():
        for call in expanded(line) if line and not line.startswith("#") else []:
            *statements, last = call.split("; ")
            lines = [*statements, f"result = {last}", "print(repr(result))"]
            for setup in reversed(head.splitlines()):
                name = setup.split(" = ")[0].split()[-1]
                if any(re.search(rf"(?<![.\w]){name}\b", later) for later in lines):
                    lines.insert(0, setup)
            yield call, "\n".join(lines) + "\n"


def jsonl(sources: Iterable[tuple[str, str]]) -> str:
    versions = {"torch": torch.__version__, "numpy": np.__version__}
    recordings = [record(*each) for each in sources if "import stridewise" not in each[1]]
    return "".join(json.dumps(each) + "\n" for each in [versions, *recordings])


def main() -> None:
    torch.set_num_threads(1)
    paths = [Path(name) for name in sys.argv[1:]]
    if not paths:
        (FIXTURES / "real.jsonl").write_text(jsonl([*lessons(), *scripts(FIXTURES / "snippets.txt")]))
        paths = [*FIXTURES.glob("calls/*.txt"), *FIXTURES.glob("scripts/*.txt")]
    for path in paths:
        text = jsonl(calls(path) if path.parent.name == "calls" else scripts(path))
        path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


main()
