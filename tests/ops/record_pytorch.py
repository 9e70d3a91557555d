"""Runs each op's examples in PyTorch, and writes what they give to fixtures/: `make op-fixtures`."""

import json
import math
import sys
import warnings
from pathlib import Path

import einops
import numpy as np
import torch
import torch.nn.functional as F

warnings.simplefilter("ignore")


def assigned(a, index, value):
    a[index] = value
    return a


def updated(a, function):
    """An in-place form that PyTorch lacks. Backward reads a copy of what was overwritten."""
    result = function(a.clone())
    assert torch.can_cast(result.dtype, a.dtype)
    return a.copy_(result)


def over_merged_dims(function, a, dims, keep):
    if not dims:
        return function(a)
    result = function(a.movedim(dims, tuple(range(len(dims)))).flatten(0, len(dims) - 1), 0)
    return result.reshape([1 if d in dims else n for d, n in enumerate(a.shape)]) if keep else result


def tensor_of(given):
    dtype = getattr(torch, given["dtype"])
    values = torch.tensor(given["values"], dtype=torch.float64)
    if dtype.is_complex:
        values = torch.view_as_complex(values.reshape(-1, 2))
    return values.to(dtype).reshape(given["shape"])


def evaluate(python, inputs):
    return torch.as_tensor(eval(python, {**globals(), **dict(zip("abcdefgh", inputs))}))


def parts_of(tensor):
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def numbers_of(tensor):
    values = parts_of(tensor.detach()).double().flatten().tolist()
    words = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    return [words.get(str(value)) or float(f"{value:.12g}") for value in values]


def dtype_of(tensor):
    return str(tensor.dtype).removeprefix("torch.")


def weighted_sum(result):
    """As weightedSum() in support/finite-differences.js."""
    parts = parts_of(result)
    counts = torch.arange(1, parts.numel() + 1, dtype=torch.float64)
    weights = 0.5 + 1.5 * ((counts * 0.6180339887498949 + 11 * math.sqrt(2)) % 1)
    return (parts * weights.reshape(parts.shape)).sum()


def backward(example, touched=None):
    """The inputs' gradients, or None if there are none. `touched` is written to before backward."""
    leaves = [tensor_of(given) for given in example["inputs"]]
    for leaf in leaves:
        leaf.requires_grad_(leaf.is_floating_point() or leaf.is_complex())
    inputs = [leaf.clone() for leaf in leaves]
    result = evaluate(example["python"], inputs)
    if not result.requires_grad:
        return None
    loss = weighted_sum(result)
    if touched is not None:
        torch.autograd.graph.increment_version([*inputs, result][touched])
    loss.backward()
    return [None if leaf.grad is None else numbers_of(leaf.grad) for leaf in leaves]


def is_saved(example, index):
    try:
        backward(example, index)
    except RuntimeError:
        return True
    return False


def gradients_of(example):
    try:
        gradients = backward(example)
    except RuntimeError as error:
        if "derivative for" not in str(error) and "not differentiable" not in str(error):
            raise
        return {}
    if gradients is None:
        return {}
    saved = [i for i in range(len(gradients) + 1) if is_saved(example, i)]
    return {"saved": saved} if example["draws"] else {"saved": saved, "gradients": gradients}


def checksum(result):
    """As checksum() in pytorch.test.js."""
    values = parts_of(result).double().flatten().tolist()
    total = sum(value * (1 + i % 7) for i, value in enumerate(values) if math.isfinite(value))
    return float(f"{total:.7g}")


def result_dtypes(example):
    """For each dtype of the inputs that PyTorch takes, the result's dtype and checksum."""
    dtypes = {}
    for dtype, inputs in example["retyped"].items():
        try:
            result = evaluate(example["python"], map(tensor_of, inputs))
        except Exception:
            continue
        dtypes[dtype] = [dtype_of(result), None if example["draws"] else checksum(result)]
    return dtypes


def record(example):
    torch.manual_seed(0)
    runs = range(example["draws"] or 1)
    results = [evaluate(example["python"], map(tensor_of, example["inputs"])) for _ in runs]
    first = results[0]
    values = {"values": numbers_of(first)}
    if example["draws"]:
        draws = torch.stack(results).double()
        values = {"means": numbers_of(draws.mean(0)), "spreads": numbers_of(draws.std(0))}
    frame = {"shape": list(first.shape), "dtype": dtype_of(first), "dtypes": result_dtypes(example)}
    return {**frame, **values, **gradients_of(example)}


for group, examples in json.load(sys.stdin).items():
    lines = [f'"PyTorch": "{torch.__version__}"']
    for example in examples:
        try:
            recorded = json.dumps(record(example), separators=(",", ":"))
        except Exception as error:
            sys.exit(f"{example['key']}: {error}")
        lines.append(f"{json.dumps(example['key'])}: {recorded}")
    path = Path(__file__).parent / "fixtures" / f"{group}.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
