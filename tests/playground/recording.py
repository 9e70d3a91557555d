"""Runs a script in real PyTorch and NumPy, and describes how it ends."""

import contextlib
import io
import random
import re
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np
import torch

Array = torch.Tensor | np.ndarray
Recording = dict[str, Any]

MOST_VALUES = 200
DRAWS = re.compile(r"rand|poisson|rng|normal|uniform|bernoulli|multinomial|exponential|dropout|nn\.|Loader")
SEEDS = 12


def storage_address(value: Array) -> int:
    # as_strided puts an object that is no array between a view and its base.
    while not torch.is_tensor(value) and hasattr(base := value.base, "base") | torch.is_tensor(base):
        value = base
    return value.untyped_storage().data_ptr() if torch.is_tensor(value) else value.ctypes.data


def flat_values(value: Array) -> list[str]:
    if torch.is_tensor(value):
        wide = torch.complex128 if value.is_complex() else torch.float64
        value = value.detach().resolve_conj().resolve_neg().to(wide).numpy()
    flat = value.flat[:MOST_VALUES]
    parts = flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat
    return [repr(float(part)) for part in parts]


def describe(value: Array, storages: dict[int, int]) -> Recording:
    facts: Recording = {"shape": value.shape, "dtype": str(value.dtype).removeprefix("torch.")}
    if torch.is_tensor(value):
        facts |= {"offset": value.storage_offset(), "requiresGrad": value.requires_grad}
        strides = value.stride()
    else:
        strides = [stride // value.itemsize for stride in value.strides]
    if 0 in value.shape or facts["dtype"][0] in "<[o":
        return facts
    if torch.is_tensor(value) and value.is_meta:
        return facts | {"strides": strides}
    storage = storages.setdefault(storage_address(value), len(storages))
    return facts | {"strides": strides, "storage": storage, "values": flat_values(value)}


def arrays_in(names: dict[str, object]) -> dict[str, Array]:
    """The variables, the first items of lists, and the gradients, as the page names them."""
    found = dict(names)
    for name, value in names.items():
        if isinstance(value, (list, tuple)):
            found |= {f"{name}[{at}]": item for at, item in enumerate(value[:8])}
        if torch.is_tensor(value) and value._base is None and value.is_leaf and value.requires_grad:
            found[f"{name}.grad"] = value.grad
    return {name: value for name, value in found.items() if isinstance(value, Array)}


@contextlib.contextmanager
def fresh_state(seed: int) -> Iterator[None]:
    """The script's own seeds are overruled, since the playground draws other numbers from them."""
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    generator, state = np.random.default_rng(seed), np.random.RandomState(seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(action="ignore"),
        np.printoptions(),
        np.errstate(),
        torch.enable_grad(),
        mock.patch("torch.manual_seed"),
        mock.patch("numpy.random.seed"),
        mock.patch("numpy.random.default_rng", return_value=generator),
        mock.patch("numpy.random.RandomState", return_value=state),
    ):
        yield
    torch.set_default_dtype(torch.float32)
    torch.set_printoptions(profile="default")


def run(source: str, seed: int) -> Recording:
    names: dict[str, object] = {"torch": torch, "np": np}
    failure = None
    with fresh_state(seed), contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            exec(compile(source, "script", "exec"), names)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = [frame.lineno for frame in frames if frame.filename == "script"][-1]
            builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            failure = {"type": builtin.__name__, "line": line}
    storages: dict[int, int] = {}
    tensors = {name: describe(value, storages) for name, value in arrays_in(names).items()}
    return {"output": output.getvalue().splitlines(), "failure": failure, "tensors": tensors}


def agreed(runs: list[Any]) -> Any:
    """What the runs have in common. A line of output or a fact that differs becomes None."""
    first = runs[0]
    if all(each == first for each in runs):
        return first
    if all(isinstance(each, dict) for each in runs):
        return {key: agreed([each.get(key) for each in runs]) for key in first}
    return None


def record(name: str, source: str) -> Recording:
    runs = [run(source, seed) for seed in range(SEEDS if DRAWS.search(source) else 1)]
    outputs = [each["output"] for each in runs]
    same_length = len({len(lines) for lines in outputs}) == 1
    output = [agreed(list(lines)) for lines in zip(*outputs)] if same_length else None
    recording = {"name": name, "source": source, **agreed(runs), "output": output}
    if "empty" in source or "ndarray(" in source:
        # These hold whatever bytes were there.
        tensors = {key: facts | {"values": None} for key, facts in recording["tensors"].items()}
        recording |= {"tensors": tensors, "output": None}
    return recording
