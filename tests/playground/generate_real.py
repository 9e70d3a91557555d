"""Runs the lessons and fixtures/snippets.txt in real PyTorch and NumPy, and records what happens.

    python tests/playground/generate_real.py
"""

import contextlib
import io
import json
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

HERE = Path(__file__).parent
LESSONS = HERE / "../../demo/playground/lessons"


def scripts() -> Iterator[tuple[str, str]]:
    for path in sorted(LESSONS.glob("*.md")):
        setup, asked, starter, solution, _ = re.findall(r"```python\n(.*?)```", path.read_text(), re.S)
        name = path.stem.split("-", 1)[1]
        yield f"{name}: reveal", setup + asked
        yield f"{name}: starter", starter
        yield f"{name}: solution", starter.split("# your turn")[0] + "# your turn\n" + solution
    parts = re.split(r"^# --- (.+)\n", (HERE / "fixtures/snippets.txt").read_text(), flags=re.M)
    yield from zip(parts[1::2], parts[2::2])


def flat_values(array: np.ndarray) -> list[float]:
    flat = np.ascontiguousarray(array).ravel()
    if flat.dtype.kind == "c":
        flat = flat.view(flat.real.dtype)
    return [float(value) for value in flat]


def describe(value: torch.Tensor | np.ndarray) -> dict[str, object]:
    if isinstance(value, np.ndarray):
        strides = [stride // value.itemsize for stride in value.strides]
        layout = {"shape": value.shape, "strides": strides, "dtype": str(value.dtype)}
        return {"layout": layout, "values": flat_values(value)}
    layout = {
        "shape": value.shape,
        "strides": value.stride(),
        "dtype": str(value.dtype).removeprefix("torch."),
        "offset": value.storage_offset(),
    }
    return {"layout": layout, "values": None if value.is_meta else flat_values(value.detach().numpy())}


def run(source: str) -> dict[str, object]:
    names: dict[str, object] = {"torch": torch, "np": np}
    failure = None
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            exec(compile(source, "script", "exec"), names)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == "script"][-1]
            failure = {"type": type(error).__name__, "line": line}
    tensors = {
        name: describe(value)
        for name, value in names.items()
        if isinstance(value, (torch.Tensor, np.ndarray))
    }
    return {"source": source, "output": output.getvalue(), "failure": failure, "tensors": tensors}


def main() -> None:
    lines = [json.dumps({"torch": torch.__version__, "numpy": np.__version__})]
    for name, source in scripts():
        if "import stridewise" not in source:
            lines.append(json.dumps({"name": name, **run(source)}))
    (HERE / "fixtures/real.jsonl").write_text("\n".join(lines) + "\n")


main()
