"""Records what einops, PyTorch and NumPy give, for references.test.js to compare against.

Needs all three: python tests/layout/generate_fixtures.py
"""

import gzip
import json
import random
import re
from collections.abc import Callable, Iterator
from math import inf, nan, prod
from pathlib import Path
from typing import Any

import einops
import numpy as np
import torch
from torch import Tensor

Call = tuple[str, list[Any]]

NUMPY_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}
OTHER_DTYPES = [torch.bool, torch.uint8, torch.int32, torch.int64, torch.bfloat16, torch.complex64]

choose = random.Random(1)
torch.backends.opt_einsum.enabled = False


def sample(*shape: int, dtype: torch.dtype = torch.float64) -> Tensor:
    """Small whole numbers, so that there are ties and every sum is exact."""
    low = 0 if dtype in (torch.bool, torch.uint8) else -4
    values = torch.tensor([choose.randint(low, 4) for _ in range(prod(shape))]).reshape(shape)
    return (values + 1j * values.flip(list(range(len(shape)))) if dtype.is_complex else values).to(dtype)


def size() -> int:
    return choose.choice([1, 2, 2, 3, 3, 4])


def pads_with_numpy(pairs: list[list[int]], options: dict[str, Any]) -> bool:
    """PyTorch crops by negative widths, and NumPy pads at any width."""
    return options.get("mode", "constant") != "constant" and all(min(pair) >= 0 for pair in pairs)


def pad(x: Tensor, pairs: list[list[int]], options: dict[str, Any]) -> Tensor:
    """Padding the positions with NumPy, and gathering them with PyTorch, gives a gradient too."""
    mode = options.get("mode", "constant")
    if not pads_with_numpy(pairs, options):
        widths = [width for pair in reversed(pairs) for width in pair]
        return torch.nn.functional.pad(x, widths, mode, options.get("value", 0))
    positions = np.arange(x.numel()).reshape(x.shape)
    padded = np.pad(positions, [[0, 0]] * (x.ndim - len(pairs)) + pairs, NUMPY_MODES[mode])
    return x.flatten()[torch.from_numpy(padded)]


REFERENCES: dict[str, Callable[..., Tensor]] = {
    "rearrange": lambda x, pattern, sizes: einops.repeat(x, pattern, **sizes),
    "reduce": lambda x, pattern, reduction, sizes: einops.reduce(x, pattern, reduction, **sizes),
    "einsum": torch.einsum,
    "pad": pad,
    "roll": torch.roll,
    "tril": torch.tril,
    "triu": torch.triu,
    "repeatInterleave": torch.repeat_interleave,
}


def in_groups(names: list[str], may_group_ellipsis: bool) -> list[list[str]]:
    groups: list[list[str]] = []
    for name in names:
        joinable = groups and (may_group_ellipsis or "..." not in (name, *groups[-1]))
        if joinable and choose.random() < 0.4:
            groups[-1].append(name)
        else:
            groups.append([name])
    if choose.random() < 0.2:
        groups.insert(choose.randint(0, len(groups)), choose.choice([[], ["1"]]))
    return groups


def spell(groups: list[list[str]]) -> str:
    return " ".join(group[0] if len(group) == 1 else f"({' '.join(group)})" for group in groups)


def random_pattern(reduces: bool) -> tuple[Tensor, str, dict[str, int]]:
    lengths = {name: size() for name in ["b", "h1", "w_2", "chan"][: choose.randint(1, 4)]}
    left = list(lengths)
    if choose.random() < 0.3:
        left.insert(choose.randint(0, len(left)), "...")
    right = choose.sample(left, choose.randint(0, len(left)) if reduces else len(left))
    groups = in_groups(left, False)
    shape = []
    given = {}
    for group in groups:
        if group == ["..."]:
            shape += [size() for _ in range(choose.randint(0, 2))]
            continue
        shape.append(prod(lengths.get(name, 1) for name in group))
        given |= {name: lengths[name] for name in choose.sample(group, len(group))[1:]}
    if not reduces and choose.random() < 0.4:
        new = choose.choice(["2", "copies"])
        right.insert(choose.randint(0, len(right)), new)
        given |= {new: size()} if new == "copies" else {}
    return sample(*shape), f"{spell(groups)} -> {spell(in_groups(right, True))}", given


def rearrange_calls() -> Iterator[Call]:
    for _ in range(120):
        yield "rearrange", list(random_pattern(False))
    for shape, pattern, sizes in [
        ((), " -> ", {}),
        ((), "-> 1 n ()", {"n": 3}),
        ((), "... -> (...)", {}),
        ((0, 6), "a (b c) -> (c a) b", {"b": 2}),
        ((0, 2), "(a b) c -> a b c", {"b": 3}),
        ((2,), "a -> (a n)", {"n": 0}),
        ((2, 3), "höhe 宽 -> (宽 höhe)", {}),
        ((2, 6), "a(b c)->(c)(a b)", {"b": 2, "c": 3}),
    ]:
        yield "rearrange", [sample(*shape), pattern, sizes]
    for dtype in OTHER_DTYPES:
        yield "rearrange", [sample(2, 6, dtype=dtype), "a (b c) -> (c a) (2 b)", {"c": 3}]


def reduce_calls() -> Iterator[Call]:
    for _ in range(80):
        x, pattern, sizes = random_pattern(True)
        if x.numel() < 64:
            yield "reduce", [x, pattern, choose.choice(["sum", "mean", "max", "min", "prod"]), sizes]
    for reduction in ["sum", "mean", "max", "min", "prod", "any", "all"]:
        yield "reduce", [sample(4, 6), "(h 2) (w 3) -> w h", reduction, {}]
        yield "reduce", [sample(2, 0), "a b -> a", reduction, {}]
        yield "reduce", [sample(0, 2), "a b -> a", reduction, {}]
        yield "reduce", [sample(2, 3, dtype=torch.int32), "a b -> b 1", reduction, {}]
        yield "reduce", [torch.tensor([[1, nan], [inf, -inf], [0, 2]]), "a b -> a", reduction, {}]


def random_einsum() -> Call:
    lengths = {letter: size() for letter in "ijkZ"}
    batch = [size(), size()] if choose.random() < 0.3 else None
    terms = []
    tensors = []
    for _ in range(choose.choice([1, 2, 2, 2, 3, 4])):
        letters = choose.choices(list(lengths), k=choose.randint(0, 3))
        own = {letter: 1 if choose.random() < 0.1 else n for letter, n in lengths.items()}
        shape = [own[letter] for letter in letters]
        if batch and choose.random() < 0.7:
            at = choose.randint(0, len(letters))
            letters.insert(at, "...")
            shape[at:at] = [choose.choice([1, n, n]) for n in batch[choose.randint(0, 2) :]]
        terms.append("".join(letters))
        tensors.append(sample(*shape))
    spec = ",".join(terms)
    if choose.random() < 0.75:
        used = sorted(set(re.findall(r"\.\.\.|\w", spec)))
        spec += "->" + "".join(choose.sample(used, choose.randint(0, len(used))))
    return "einsum", [spec, *tensors]


def einsum_calls() -> Iterator[Call]:
    for _ in range(200):
        yield random_einsum()
    for spec, *shapes in [
        ("bhqd, bhkd -> bhqk", (2, 2, 3, 4), (2, 2, 2, 4)),
        ("bqhd,bkhd->bhqk", (2, 3, 2, 4), (2, 2, 2, 4)),
        ("ij,jk->ki", (2, 3), (3, 4)),
        ("abc,cbd->ad", (2, 3, 2), (2, 3, 4)),
        ("bn,anm,bm->ba", (2, 3), (4, 3, 2), (2, 2)),
        ("iii->i", (2, 2, 2)),
        ("ijij->ji", (2, 3, 2, 3)),
        ("ij,jk", (2, 0), (0, 3)),
        ("ij,jk", (0, 2), (2, 3)),
        ("ij,j->i", (2, 1), (0,)),
        ("ii", (0, 0)),
        ("", ()),
        (",", (), ()),
        ("i->...i", (2,)),
    ]:
        yield "einsum", [spec, *(sample(*shape) for shape in shapes)]
    for dtype in OTHER_DTYPES:
        for spec in ["ij,jk->ki", "ij,kl->ikjl", "ij,kl->i", "ij,ij->ij"]:
            yield "einsum", [spec, sample(3, 3, dtype=dtype), sample(3, 3, dtype=dtype)]
        yield "einsum", ["ii", sample(3, 3, dtype=dtype)]
    yield "einsum", ["i,i->i", sample(3, dtype=torch.int32), sample(3, dtype=torch.float32)]
    yield "einsum", ["ij,j", torch.tensor([[nan, 1], [inf, 1], [1, 2]]), torch.tensor([0.0, 1])]


def pad_calls() -> Iterator[Call]:
    for mode in NUMPY_MODES:
        options = {"mode": mode, **({"value": -7} if mode == "constant" else {})}
        for length in [1, 2, 3, 5]:
            for pair in [[0, 0], [1, 0], [0, 2], [4, 4], [5, 1], [0, 23], [17, 11]]:
                yield "pad", [sample(length), [pair], options]
        for _ in range(8):
            pairs = [[choose.randint(0, 4), choose.randint(0, 4)] for _ in range(choose.randint(1, 3))]
            yield "pad", [sample(size(), size(), size()), pairs, options]
        for pairs in [[[-1, 2]], [[1, -2]], [[-1, -1]], [[-1, 1], [2, -1]]]:
            yield "pad", [sample(2, 4, 5), pairs, options]
        yield "pad", [sample(0, 2), [[1, 1]], options]
        yield "pad", [sample(2, 0), [[1, 1]], options]
        for dtype in OTHER_DTYPES:
            yield "pad", [sample(2, 3, dtype=dtype), [[1, 0], [2, 1]], {"mode": mode}]
    yield "pad", [sample(3), [[-3, 2]], {"value": 1}]
    yield "pad", [sample(), [], {}]
    yield "pad", [sample(2), [[1, 1]], {"value": -inf}]


def roll_calls() -> Iterator[Call]:
    for shape in [(5,), (3, 4), (2, 1, 3), (0, 3), ()]:
        for shift in [0, 1, -1, 7, -12, 2**53 - 1]:
            yield "roll", [sample(*shape), shift]
            if shape:
                yield "roll", [sample(*shape), shift, -1]
    for shifts, dims in [([1, -1], [0, 2]), ([1, 2, 3], [2, 1, 0]), ([1, 2], [1, -2]), ([1, 2], [0])]:
        yield "roll", [sample(2, 4, 5), shifts, dims]
    for dtype in OTHER_DTYPES:
        yield "roll", [sample(3, 3, dtype=dtype), [1, 1], [0, 1]]


def triangle_calls() -> Iterator[Call]:
    for op in ["tril", "triu"]:
        for shape in [(3, 3), (2, 5), (4, 1), (1, 3), (2, 1, 4, 2), (0, 2), (0, 2, 2)]:
            for diagonal in [0, 1, -1, 2, -3, 5, 2**53 - 1, 1 - 2**53]:
                yield op, [sample(*shape), diagonal]
        yield op, [sample(3)]
        yield op, [torch.tensor([[nan, inf], [-inf, nan]])]
        for dtype in OTHER_DTYPES:
            yield op, [sample(3, 3, dtype=dtype)]


def interleave_calls() -> Iterator[Call]:
    for shape in [(3,), (2, 3), (2, 1, 2), (0, 2), (2, 0)]:
        for dim in [None, 0, -1]:
            length = prod(shape) if dim is None else shape[dim]
            counts = torch.tensor([choose.randint(0, 3) for _ in range(length)], dtype=torch.int64)
            for repeats in [0, 1, 3, counts, counts.int(), torch.tensor(2), torch.tensor([2])]:
                yield "repeatInterleave", [sample(*shape), repeats, *([] if dim is None else [dim])]
    for repeats in [-1, torch.tensor([1, -1]), torch.tensor([1, 2, 3]), torch.tensor([1.0, 2])]:
        yield "repeatInterleave", [sample(2), repeats]
    yield "repeatInterleave", [sample(), 2]
    for dtype in OTHER_DTYPES:
        yield "repeatInterleave", [sample(2, 2, dtype=dtype), 2, 1]


def encode(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, float):
        return {"number": json.dumps(value)}
    if not isinstance(value, Tensor):
        return value
    flat = value.detach().flatten()
    flat = torch.view_as_real(flat).flatten() if flat.is_complex() else flat
    return {
        "dtype": str(value.dtype).removeprefix("torch."),
        "shape": list(value.shape),
        "values": " ".join(json.dumps(x).removesuffix(".0") for x in flat.double().tolist()),
    }


def is_differentiable(value: Any) -> bool:
    return isinstance(value, Tensor) and value.dtype == torch.float64


def with_leaves(args: list[Any]) -> list[Any]:
    return [arg.clone().requires_grad_() if is_differentiable(arg) else arg for arg in args]


def backward(result: Tensor) -> None:
    result.backward(torch.arange(1.0, result.numel() + 1, dtype=result.dtype).reshape(result.shape))


def is_saved(op: str, args: list[Any], index: int) -> bool:
    """Whether a write to argument `index`, after the call, makes backward fail."""
    inputs = [arg.clone() if isinstance(arg, Tensor) else arg for arg in with_leaves(args)]
    result = REFERENCES[op](*inputs).clone()
    inputs[index].add_(0)
    try:
        backward(result)
    except RuntimeError:
        return True
    return False


def record(op: str, args: list[Any]) -> dict[str, Any]:
    """A case with no result is one that is refused. The gradient is of the weights 1, 2, 3..."""
    case = {"op": op, "args": [encode(arg) for arg in args]}
    leaves = with_leaves(args)
    try:
        result = REFERENCES[op](*leaves)
    except (RuntimeError, ValueError, IndexError):
        return case
    case["result"] = encode(result)
    if result.requires_grad:
        backward(result)
        case["gradients"] = [encode(x.grad) if is_differentiable(x) else None for x in leaves]
    if result.requires_grad and not (op == "pad" and pads_with_numpy(*args[1:])):
        case["saved"] = [isinstance(x, Tensor) and is_saved(op, args, i) for i, x in enumerate(args)]
    return case


GROUPS = {
    "rearrange": rearrange_calls,
    "reduce": reduce_calls,
    "einsum": einsum_calls,
    "pad": pad_calls,
    "roll": roll_calls,
    "tril and triu": triangle_calls,
    "repeatInterleave": interleave_calls,
}
groups = {name: [record(*call) for call in calls()] for name, calls in GROUPS.items()}
path = Path(__file__).parent / "fixtures" / "references.json.gz"
path.write_bytes(gzip.compress(json.dumps(groups, separators=(",", ":")).encode(), mtime=0))
