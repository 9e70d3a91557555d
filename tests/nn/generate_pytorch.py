"""Writes what PyTorch gives to fixtures/: python tests/nn/generate_pytorch.py

Needs torch and safetensors. Ordinary calls are among the examples in tests/ops; these are the
edges, the sizes that fill several tiles, the optimisers, and a whole model.
"""

import gzip
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import save_file

FIXTURES = Path(__file__).parent / "fixtures"
INF, NAN = float("inf"), float("nan")
T = torch.tensor
Case = dict[str, Any]
Weights = dict[str, torch.Tensor]
MOST_VALUES = 100


def wave(*shape: int, dtype: torch.dtype = torch.float32, phase: int = 0) -> torch.Tensor:
    """As wave() in support.js, so that a large input need not be stored."""
    whole = (torch.arange(torch.Size(shape).numel()) * 7919 + phase * 131) % 1009
    result = ((whole.double() - 504) / 256).to(dtype).reshape(shape)
    result.phase = phase
    return result


def described(value: Any, whole: bool = True) -> Any:
    if isinstance(value, dict):
        return {key: described(item) for key, item in value.items()}
    if not isinstance(value, torch.Tensor):
        return value
    frame = {"dtype": str(value.dtype).removeprefix("torch."), "shape": list(value.shape)}
    if hasattr(value, "phase"):
        return {**frame, "phase": value.phase}
    step = 1 if whole else value.numel() // MOST_VALUES | 1
    digits = 17 if value.dtype == torch.float64 else 9
    numbers = value.detach().flatten()[::step].double().tolist()
    text = " ".join(f"{number:.{digits}g}" for number in numbers)
    return {**frame, "step": step, "values": text.replace("inf", "Infinity").replace("nan", "NaN")}


def snake_case(name: str) -> str:
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in name)


def case(name: str, *args: Any, **options: Any) -> Case:
    """It computes in float64, so that PyTorch's own rounding does not count against the result."""
    dtype = next(a.dtype for a in args if isinstance(a, torch.Tensor) and a.is_floating_point())
    # Which pixels interpolate picks depends on the precision.
    wide = torch.float32 if name == "interpolate" else torch.float64

    def tracked(value: Any) -> Any:
        if not isinstance(value, torch.Tensor) or not value.is_floating_point():
            return value
        return value.to(wide, copy=True).requires_grad_()

    inputs = [tracked(arg) for arg in args]
    keywords = {"attn_mask" if key == "mask" else snake_case(key): v for key, v in options.items()}
    if "attn_mask" in keywords and keywords["attn_mask"].is_floating_point():
        keywords["attn_mask"] = keywords["attn_mask"].to(wide)
    result = (getattr(F, snake_case(name), None) or getattr(torch, name))(*inputs, **keywords)
    result.backward(wave(*result.shape, dtype=dtype, phase=9).to(result.dtype))
    gradients = [getattr(value, "grad", None) for value in inputs]
    return {
        "name": name,
        "args": [described(arg) for arg in args],
        "options": described(options),
        "result": described(result.to(dtype), whole=False),
        "gradients": [g if g is None else described(g.to(dtype), whole=False) for g in gradients],
    }


def special_values() -> Iterator[Case]:
    values = T([0, -0.0, 1, -1, 1e-30, 30, -30, 100, -100, 1e30, INF, -INF, NAN]).double()
    for name in "tan asin acos atan sinh cosh log2 log10 log1p expm1 erf gelu silu".split():
        yield case(name, values)
    for name in "rsqrt reciprocal square trunc".split():
        yield case(name, values)
    yield case("gelu", values[:-3], approximate="tanh")
    yield case("atan2", T([[0.0], [-0.0], [2]]), T([0.0, -0.0, -1, 3]))
    yield case("maxPool2d", T([[[1, NAN, 5, 5], [3, 2, 5, 4]]]), 2)
    yield case("maxPool2d", torch.full((1, 3, 3), -INF), 3, stride=2, padding=1)
    yield case("avgPool2d", T([[[1, NAN, INF, 5], [3, 2, 5, 4]]]), 2)
    yield case("crossEntropy", T([[-INF, 0, 1], [1e30, 0, -1e30]]), T([1, 2]), reduction="none")
    yield case("crossEntropy", T([[-INF, 0, 1], [1, 2, 3]]), T([-100, 2]))
    yield case("crossEntropy", wave(2, 3), T([-100, -100]))
    yield case("binaryCrossEntropy", T([0.0, 1, 0, 1]), T([1.0, 0, 0, 1]), reduction="none")
    yield case("layerNorm", T([[5.0, 5, 5], [1, NAN, 2], [1, INF, 2]]), [3])
    heads = [wave(1, 2, 3, 4, phase=phase) for phase in range(3)]
    allowed = T([[True, False, True], [False, False, False], [False, True, False]])
    for operands in (heads, [operand[0].clone() for operand in heads]):
        for mask in (allowed, torch.where(allowed, 0.5, -INF)):
            yield case("scaledDotProductAttention", *operands, mask=mask)


def empty_dims() -> Iterator[Case]:
    no_labels = torch.zeros(0, dtype=torch.int64)
    yield case("linear", wave(0, 3), wave(2, 3), wave(2))
    yield case("linear", wave(2, 0), wave(3, 0), wave(3))
    yield case("linear", wave(2, 3), wave(0, 3))
    yield case("embedding", no_labels.view(2, 0), wave(3, 2))
    yield case("embedding", T(1), wave(3, 0))
    yield case("conv2d", wave(0, 2, 3, 3), wave(2, 2, 2, 2), wave(2))
    yield case("maxPool2d", wave(0, 2, 4, 4), 2)
    yield case("avgPool2d", wave(0, 2, 4, 4), 2, padding=1)
    for mode in ("nearest", "bilinear"):
        yield case("interpolate", wave(0, 2, 4, 4), [3, 5], mode=mode)
    yield case("layerNorm", wave(0, 3), [3])
    yield case("layerNorm", wave(3, 0), [0])
    yield case("batchNorm", wave(0, 3), None, None, training=True)
    yield case("scaledDotProductAttention", wave(1, 2, 2), wave(1, 0, 2), wave(1, 0, 3))
    yield case("scaledDotProductAttention", wave(1, 0, 2), wave(1, 3, 2), wave(1, 3, 2))
    for reduction in ("mean", "sum"):
        yield case("crossEntropy", wave(0, 3), no_labels, reduction=reduction)
        yield case("mseLoss", wave(0, 3), wave(0, 3), reduction=reduction)
        yield case("binaryCrossEntropy", wave(0), wave(0), reduction=reduction)


def large_sizes(dtype: torch.dtype) -> Iterator[Case]:
    def w(*shape: int) -> torch.Tensor:
        return wave(*shape, dtype=dtype, phase=len(shape) + shape[0])

    yield case("conv2d", w(2, 24, 41, 37), w(10, 24, 3, 3), w(10), padding=1)
    yield case("conv2d", w(45, 32, 9, 9), w(6, 16, 5, 3), stride=[1, 2], groups=2)
    yield case("conv1d", w(1, 9, 5000), w(9, 1, 7), dilation=3, groups=9)
    yield case("linear", w(3, 300, 21), w(19, 21), w(19))
    yield case("embedding", torch.arange(600) % 2, w(3, 5))
    yield case("avgPool2d", w(1, 3, 40, 40), 17, stride=1, padding=8)
    yield case("maxPool2d", w(2, 5, 33, 31), 3, stride=2, padding=1)
    for mode in ("nearest", "bilinear"):
        yield case("interpolate", w(1, 5, 3, 26), [61, 22], mode=mode)
    yield case("layerNorm", w(5, 1027), [1027])
    yield case("batchNorm", w(300, 3, 7), None, None, training=True)
    keys = w(1, 2, 70, 9)
    yield case("scaledDotProductAttention", w(1, 2, 37, 9), keys, keys, isCausal=True)
    yield case("crossEntropy", w(150, 301), torch.arange(150))
    yield case("mseLoss", w(70000), w(1))


def optimizer_runs() -> Iterator[Case]:
    """Ten steps down a quartic. The second parameter has a gradient only at every other step."""
    for name, options in [
        ("SGD", {"lr": 0.02}),
        ("SGD", {"lr": 0.02, "momentum": 0.9, "weightDecay": 0.1}),
        ("SGD", {"lr": 0.02, "momentum": 0.5, "nesterov": True}),
        ("Adam", {}),
        ("Adam", {"lr": 0.1, "betas": [0.8, 0.9], "eps": 0.01, "weightDecay": 0.1}),
        ("AdamW", {"lr": 0.1}),
    ]:
        for dtype in (torch.float32, torch.float64):
            weights = [wave(*shape, dtype=dtype).clone().requires_grad_() for shape in ((2, 3), ())]
            keywords = {snake_case(key): value for key, value in options.items()}
            optimizer = getattr(torch.optim, name)(weights, **keywords)
            for step in range(10):
                optimizer.zero_grad()
                for weight in weights[: 1 + step % 2]:
                    weight.pow(4).sum().backward()
                optimizer.step()
            yield {"name": name, "options": options, "weights": [described(w) for w in weights]}


VOCABULARY, CONTEXT, WIDTH, LAYERS, HEADS = 29, 24, 8, 2, 2


def gpt_weights() -> Weights:
    shapes = {"ln_f": [WIDTH]}
    for layer in range(LAYERS):
        parts = {"ln_1": [1], "attn.c_attn": [1, 3], "attn.c_proj": [1, 1]}
        parts |= {"ln_2": [1], "mlp.c_fc": [1, 4], "mlp.c_proj": [4, 1]}
        shapes |= {f"h.{layer}.{name}": [n * WIDTH for n in shape] for name, shape in parts.items()}
    weights = {"wte.weight": torch.randn(VOCABULARY, WIDTH)}
    weights["wpe.weight"] = torch.randn(CONTEXT, WIDTH) * 2
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = torch.randn(shape) * 0.4 + (len(shape) == 1)
        weights[f"{name}.bias"] = torch.randn(shape[-1]) * 0.1
    return weights


def gpt_logits(weights: Weights, tokens: torch.Tensor) -> torch.Tensor:
    """GPT-2 on the whole text at once, with no cache."""

    def norm(name: str, x: torch.Tensor) -> torch.Tensor:
        return F.layer_norm(x, [WIDTH], weights[f"{name}.weight"], weights[f"{name}.bias"])

    def project(name: str, x: torch.Tensor) -> torch.Tensor:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = weights["wte.weight"][tokens] + weights["wpe.weight"][: tokens.shape[1]]
    for h in (f"h.{layer}" for layer in range(LAYERS)):
        parts = project(f"{h}.attn.c_attn", norm(f"{h}.ln_1", x)).split(WIDTH, -1)
        q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + project(f"{h}.attn.c_proj", mixed.transpose(1, 2).flatten(2))
        hidden = F.gelu(project(f"{h}.mlp.c_fc", norm(f"{h}.ln_2", x)), approximate="tanh")
        x = x + project(f"{h}.mlp.c_proj", hidden)
    return norm("ln_f", x) @ weights["wte.weight"].T


def greedy(weights: Weights) -> list[int]:
    tokens = [3, 1, 4]
    while len(tokens) <= CONTEXT:
        tokens.append(int(gpt_logits(weights, T([tokens]))[0, -1].argmax()))
    return tokens


def gpt_run() -> Case:
    torch.manual_seed(0)
    weights = gpt_weights()
    save_file(weights, FIXTURES / "gpt.safetensors", {"n_head": str(HEADS)})
    halved = {name: weight.half().float() for name, weight in weights.items()}
    tokens = {"float32": greedy(weights), "float16": greedy(halved)}
    batches = torch.randint(VOCABULARY, (10, 3, 13))
    # The bias of the keys has no effect, so its gradient is all rounding. A large eps hides that.
    options = {"lr": 0.01, "eps": 1e-3}
    optimizer = torch.optim.AdamW([w.requires_grad_() for w in weights.values()], **options)
    losses = []
    for batch in batches:
        optimizer.zero_grad()
        logits = gpt_logits(weights, batch[:, :-1])
        loss = F.cross_entropy(logits.flatten(0, 1), batch[:, 1:].flatten())
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    run = {"options": options, "batches": batches.tolist(), "losses": losses}
    return {"tokens": tokens, **run, "trained": described(weights)}


def main() -> None:
    warnings.simplefilter("ignore")
    groups = {"special values": list(special_values()), "empty dims": list(empty_dims())}
    for dtype in ("float32", "float16", "bfloat16"):
        groups[f"large sizes in {dtype}"] = list(large_sizes(getattr(torch, dtype)))
    recorded = {"groups": groups, "optimizers": list(optimizer_runs()), "gpt": gpt_run()}
    text = json.dumps({"pytorch": torch.__version__, **recorded})
    (FIXTURES / "pytorch.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
