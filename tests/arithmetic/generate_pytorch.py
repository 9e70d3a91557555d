"""Records what PyTorch gives, for pytorch.test.js to compare against.

Needs PyTorch 2.14 and NumPy: python tests/arithmetic/generate_pytorch.py
"""

import gzip
import json
import re
import warnings
from collections.abc import Iterator
from math import inf, nan, prod
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

Call = tuple[str, list[Any]]

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
COMPLEXES = [torch.complex64, torch.complex128]
DTYPES = [torch.bool, *INTEGERS, *FLOATS, *COMPLEXES]

UNARY = "neg abs sign exp log sqrt sin cos tanh sigmoid relu floor ceil round conj".split()
BINARY = "add sub mul div floorDivide remainder pow maximum minimum eq ne lt le gt ge".split()
REDUCTIONS = "sum mean prod amax amin argmax argmin any all".split()
ALONG = ["softmax", "logSoftmax", "cumsum"]
ON_COMPLEX = "add sub mul div neg abs conj eq ne sum where cat".split()
EDGES = [nan, -inf, -2.5, -1, -0.0, 0, 0.5, 1, 2, 3, inf]


def call(name: str, args: list[Any]) -> Tensor:
    """Makes the call that stridewise spells as `name`."""
    first, *rest = args
    if name == "where":
        return torch.where(*args)
    if name == "cat":
        return torch.cat(args)
    if name in ("maximum", "minimum") and not isinstance(rest[0], Tensor):
        rest = [torch.tensor(rest[0], dtype=torch.result_type(first, rest[0]))]
    if name in REDUCTIONS:
        options = {"keepdim": True} if len(rest) == 2 else {}
        result = getattr(first, name)(*rest[:1], **options)
        return result.bool() if name in ("any", "all") else result
    method = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
    return getattr(first.clone() if name.endswith("_") else first, method)(*rest)


def encode(value: Any) -> Any:
    if isinstance(value, Tensor):
        flat = value.detach().resolve_conj().flatten()
        flat = torch.view_as_real(flat).flatten() if flat.is_complex() else flat
        numbers = flat.tolist() if flat.is_floating_point() else flat.long().tolist()
        return {
            "dtype": str(value.dtype).removeprefix("torch."),
            "shape": list(value.shape),
            "values": " ".join(json.dumps(number) for number in numbers),
            **({"requiresGrad": True} if value.requires_grad and value.is_leaf else {}),
        }
    if isinstance(value, complex):
        return {"re": value.real, "im": value.imag}
    return {"number": json.dumps(value)} if isinstance(value, float) else value


def record(name: str, given: list[Any]) -> dict[str, Any]:
    """A case with no result is one that PyTorch refuses. The gradient is of the weights 1, 2, 3..."""
    args = [
        arg.detach().clone().requires_grad_(arg.requires_grad) if isinstance(arg, Tensor) else arg
        for arg in given
    ]
    case = {"op": name, "args": [encode(arg) for arg in args]}
    try:
        result = call(name, args)
    except (RuntimeError, TypeError, IndexError, ValueError):
        return case
    case["result"] = encode(result.detach())
    if result.requires_grad:
        result.backward(torch.arange(1, result.numel() + 1).view(result.shape).to(result.dtype))
        case["gradients"] = [encode(getattr(arg, "grad", None)) for arg in args]
    return case


def sample(dtype: torch.dtype, shape: list[int], start: int = 1) -> Tensor:
    return torch.arange(start, start + prod(shape)).view(shape).to(dtype)


def leaf(values: Any, dtype: torch.dtype = torch.float64) -> Tensor:
    return torch.as_tensor(values, dtype=dtype).clone().requires_grad_()


def is_complex(value: Any) -> bool:
    return value.is_complex() if isinstance(value, Tensor) else isinstance(value, complex)


def promotion() -> Iterator[Call]:
    """Every pair of dtypes, as vectors, at rank 0 and against each kind of number."""
    lefts = [sample(dtype, shape, 3) for dtype in DTYPES for shape in ([2], [])]
    rights = [sample(dtype, shape, 2) for dtype in DTYPES for shape in ([2], [])]
    for left in lefts:
        for right in [*rights, True, 2, 2.5, 2 + 1j]:
            if torch.result_type(left, right) not in DTYPES:
                continue  # a complex type of two halves, which stridewise lacks
            calls: list[Call] = [(name, [left, right]) for name in [*BINARY, "add_", "div_"]]
            calls.append(("where", [torch.tensor([True, False]), left, right]))
            if isinstance(right, Tensor):
                calls += [("cat", [left, right]), ("matmul", [left, right])]
            for name, args in calls:
                if name == "pow" and right is True and left.dtype == torch.bool:
                    continue  # PyTorch takes this one, though it refuses every other pow of bools
                if name.rstrip("_") in ON_COMPLEX or not any(map(is_complex, args)):
                    yield name, args


def each_dtype() -> Iterator[Call]:
    for dtype in DTYPES:
        matrix = sample(dtype, [2, 3], 0)
        calls: list[Call] = [(name, [matrix]) for name in [*UNARY, *REDUCTIONS]]
        calls += [(name + "_", [matrix]) for name in UNARY if name != "conj"]
        calls += [(name, [matrix, 1]) for name in [*REDUCTIONS, *ALONG]]
        calls += [("clamp", [matrix, 1, 4]), ("clamp", [matrix, 1.5, None])]
        yield from (item for item in calls if item[0] in ON_COMPLEX or not dtype.is_complex)


def integer_edges() -> Iterator[Call]:
    for dtype in INTEGERS:
        limits = torch.iinfo(dtype)
        values = torch.tensor([limits.min + 1, -7, -1, 0, 1, 2, 7, limits.max]).to(dtype)
        yield from ((name, [values]) for name in ["neg", "abs", "sign", "relu", "sum", "argmax"])
        for name in BINARY:
            right = values[3:7] if name == "pow" else values[values != 0]
            yield name, [values.view(-1, 1), right]
        yield "floorDivide", [values, values]
        yield "remainder", [values, 0]
        yield "pow", [values, -1]


def float_edges() -> Iterator[Call]:
    """NaN, infinities, zeros and ties, in values and in gradients."""
    edges = torch.tensor(EDGES)
    rows, columns = torch.meshgrid(edges, edges, indexing="ij")
    for dtype in (torch.float32, torch.float64):
        yield from ((name, [leaf([*EDGES, 1.5, 2.5], dtype)]) for name in UNARY)
        for name in BINARY:
            pair = [rows.to(dtype), columns.to(dtype)]
            # PyTorch has no gradient for floor_divide.
            yield name, pair if name == "floorDivide" else [leaf(side, dtype) for side in pair]
    for number in EDGES:
        for name in ("mul", "div", "pow", "remainder", "maximum"):
            # PyTorch takes the power 0.5 as sqrt, which differs from pow at -inf and -0.
            values = EDGES[5:] if (name, number) == ("pow", 0.5) else EDGES
            yield name, [leaf(values), float(number)]
    for low, high in [(-1, 1), (0, None), (None, 0), (1, 1), (2, -1)]:
        yield "clamp", [leaf(EDGES), low, high]
    finite = torch.tensor([-1.0, 0, 1])
    grid = torch.meshgrid(finite, finite, finite, indexing="ij")
    yield "clamp", [leaf(side) for side in grid]
    yield "clamp", [leaf(rows), leaf(columns), None]
    yield "clamp", [leaf(rows), None, leaf(columns)]
    yield "where", [rows > columns, leaf(rows), leaf(columns)]
    lanes = [[1, 3, 3], [2, 2, 2], [0, 2, 3], [0, 0, 3], [1, nan, nan], [-inf, 2, 1], [inf, 1, 2]]
    for lane in [*lanes, [-inf, -inf, -inf], [1000, 1001, -1000]]:
        yield from ((name, [leaf(lane), 0]) for name in [*REDUCTIONS, *ALONG])
    for name in REDUCTIONS:
        yield name, [leaf(lanes[:4])]
        yield name, [leaf(lanes[:4]), 0, {"keepDim": True}]


def shapes() -> Iterator[Call]:
    """Ranks from 0, empty dims, and dims and shapes that are wrong."""
    sizes = [[], [0], [3], [1, 3], [2, 0], [0, 3], [3, 2], [2, 3], [2, 1, 3], [4, 3, 2]]
    tensors = [leaf(sample(torch.float64, shape)) for shape in sizes]
    for first in tensors:
        for second in tensors:
            yield from ((name, [first, second]) for name in ("mul", "mul_", "matmul"))
        for dim in (0, -1, 2, -4):
            yield from ((name, [first, dim]) for name in [*REDUCTIONS, *ALONG])
        yield from ((name, [first]) for name in REDUCTIONS)
        yield from (("sum", [first, dims]) for dims in ([0, 1], [0, 0], [1, -1]))


def mixed_gradients() -> Iterator[Call]:
    """Each operand's gradient comes back in its own dtype."""
    for first in FLOATS:
        for second in FLOATS:
            for name in ("add", "mul", "div", "mul_"):
                yield name, [leaf([[1, 2], [3, 4]], first), leaf([2, 4], second)]
    for name in ("add", "sub", "mul", "div"):
        yield name, [leaf([1 + 2j, -3j], torch.complex128), leaf([2, -1])]
    yield "abs", [leaf([3 + 4j, 0], torch.complex128)]


def wide_unsigned() -> dict[str, dict[str, str]]:
    """PyTorch does not promote these, so NumPy is the reference."""
    narrow = ["bool", "int8", "uint8", "int16", "int32", "int64"]
    wide = ["uint16", "uint32", "uint64"]
    return {a: {b: np.promote_types(a, b).name for b in [*narrow, *wide]} for a in wide}


def main() -> None:
    warnings.simplefilter("ignore")
    groups = [promotion, each_dtype, integer_edges, float_edges, shapes, mixed_gradients]
    fixture = {
        "pytorch": torch.__version__,
        "groups": {
            group.__name__.replace("_", " "): [
                record(*item) for item in sorted(group(), key=lambda item: item[0])
            ]
            for group in groups
        },
        "wideUnsigned": wide_unsigned(),
    }
    text = json.dumps(fixture, separators=(",", ":"))
    path = Path(__file__).parent / "fixtures/pytorch.json.gz"
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
