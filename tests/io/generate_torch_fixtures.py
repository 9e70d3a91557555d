"""Writes fixtures/torch/ with PyTorch; run by `make io-fixtures`.

expected.json.gz holds what `torch.load` reads back from each file. Forms that today's PyTorch reads
but no longer writes are put together here, and pass through `torch.load` like the rest.
"""

import argparse
import collections
import gzip
import io
import json
import pickle
import struct
import tarfile
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import safetensors.torch
import torch
from torch import nn

FOLDER = Path(__file__).parent / "fixtures" / "torch"
DTYPES = (
    "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 "
    "float16 bfloat16 float32 float64 complex64 complex128"
).split()
FLOAT8 = [f"float8_{name}" for name in "e4m3fn e5m2 e4m3fnuz e5m2fnuz e8m0fnu".split()]

Pair = collections.namedtuple("Pair", "first second")


class Tagged(torch.Tensor):
    """A subclass with attributes, as torchvision's images are."""


class Settings(dict[str, Any]):
    """A subclass of dict, as Lightning's hyperparameters are."""


class Node:
    """It points back to its owner, as the nodes of a configuration do."""

    def __init__(self, owner: object) -> None:
        self.owner = owner


class Model(nn.Module):
    """Tied weights, a child under two names, and tensors that its state_dict leaves out."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(4, 2)
        self.blocks = nn.ModuleList([nn.BatchNorm1d(2), nn.ReLU(), nn.Linear(2, 2)])
        self.again = self.blocks[2]
        self.head = nn.Linear(2, 4, bias=False)
        self.head.weight = self.embed.weight
        self.register_buffer("cache", torch.ones(2), persistent=False)
        self.plain = torch.ones(2)
        self.register_forward_hook(self.hook)

    def hook(self, *_: object) -> None:
        """Being bound to the module, it makes a cycle."""


def saved(value: object, legacy: bool = False, protocol: int = 2) -> bytes:
    file = io.BytesIO()
    torch.save(value, file, pickle_protocol=protocol, _use_new_zipfile_serialization=not legacy)
    return file.getvalue()


def views() -> dict[Any, Any]:
    base = torch.arange(24.0).view(4, 6)
    return {
        "base": base,
        "views": [base.T, base[1:, ::2], (base[2, 3], base[0].expand(2, 6))],
        7: {"slice": torch.arange(100, dtype=torch.int16)[10:20], "empty": torch.zeros(0, 3)},
        ("größe", 2): torch.ones(2, 3, 2, 2).to(memory_format=torch.channels_last),
        "plain": [None, True, -(2**70), 1.0, "text", b"\xff\0", {3}, torch.Size([2])],
    }


def dtypes() -> dict[str, torch.Tensor]:
    return {name: torch.tensor([[0, 1, 100], [3, 4, 5]]).to(getattr(torch, name)) for name in DTYPES}


def training() -> dict[str, Any]:
    """What a training loop keeps, in the arrangement of Lightning and Transformers."""
    model = Model()
    optimizer = torch.optim.Adam(model.head.parameters())
    model.head.weight.sum().backward()
    optimizer.step()
    settings = Settings(rate=0.5, mean=torch.ones(2))
    settings["node"] = Node(settings)
    return {
        "epoch": 3,
        "loss": np.float32(0.25),
        "step": np.int64(2**40),
        "state_dict": model.state_dict(),
        "optimizer_states": [optimizer.state_dict()],
        "hyper_parameters": settings,
        "args": argparse.Namespace(name="run", device=torch.device("cpu"), dtype=torch.half),
        "history": collections.defaultdict(list, best=[Pair(torch.ones(1), 2)]),
        "recent": collections.deque([torch.ones(1)], maxlen=2),
        "largest": torch.ones(2, 2).max(0),
        "rows": np.arange(6, dtype=">i2").reshape(2, 3),
        "columns": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        "turned": np.arange(24, dtype="u1").reshape(2, 3, 4).transpose(1, 2, 0),
        "labels": np.array(["a", "b"]),
    }


def kinds() -> dict[str, Any]:
    values = torch.tensor([[1.0, -2, 0.5], [0, 4, 0]])
    tagged = values.clone().as_subclass(Tagged)
    parameter = nn.Parameter(values.clone())
    tagged.note = parameter.note = "kept"  # type: ignore[attr-defined]
    scales, zero_points = torch.tensor([0.5, 0.25, 0.1]), torch.tensor([1, 0, 3])
    return {
        "tagged": tagged,
        "parameter": parameter,
        "conjugate": torch.tensor([1 + 2j]).conj(),
        "negative": torch.tensor([1 + 2j]).conj().imag,
        "meta": torch.empty(2, 3, device="meta").T,
        "per_tensor": torch.quantize_per_tensor(values, 0.1, 30, torch.quint8),
        "per_channel": torch.quantize_per_channel(values, scales, zero_points, 1, torch.qint8),
        "coo": values.to_sparse(),
        "csr": values.to_sparse_csr(),
        "half_complex": torch.ones(2, dtype=torch.complex32),
        **every_float8(),
    }


def every_float8() -> dict[str, torch.Tensor]:
    return {name: torch.arange(256).byte().view(getattr(torch, name)) for name in FLOAT8}


def from_gpu(legacy: bool) -> bytes:
    """A GPU's file differs only in the place that it names for each storage."""
    with mock.patch("torch.serialization.location_tag", return_value="cuda:1"):
        return saved(views(), legacy)


def legacy_module() -> bytes:
    """The legacy form holds each class's source code and its path, which is made neutral here."""
    source = (["class Model: ..."], 1, "model.py")
    with mock.patch("torch.serialization.get_source_lines_and_file", return_value=source):
        return saved({"model": Model()}, True, 1)


def without_checksums() -> bytes:
    with mock.patch("torch.utils.serialization.config.save.compute_crc32", False):
        return saved(views())


def rezipped(data: bytes, changes: dict[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            if not name.endswith(".format_version"):
                new.writestr(zipfile.ZipInfo(name), changes.get(name, old.read(name)), method)
    return file.getvalue()


def big_endian() -> bytes:
    tensors = [torch.arange(6.0).view(2, 3).T, torch.tensor([1 + 2j]), torch.tensor([258]).short()]
    swapped = {
        f"archive/data/{key}": tensor.numpy().ravel("K").byteswap().tobytes()
        for key, tensor in enumerate(tensors)
    }
    return rezipped(saved(tensors), {"archive/byteorder": b"big", **swapped})


def zip64() -> bytes:
    with mock.patch.multiple(zipfile, ZIP64_LIMIT=-1, ZIP_FILECOUNT_LIMIT=0):
        return rezipped(saved(views()), {}, zipfile.ZIP_DEFLATED)


def first_format() -> bytes:
    """The tar file of PyTorch 0.1, with a pickle as Python 2 wrote it."""

    def pickles(*values: object) -> bytes:
        return b"".join(pickle.dumps(value, 2) for value in values)

    def longs(*values: int) -> bytes:
        return struct.pack(f"<{len(values)}q", *values)

    elements = np.arange(8, dtype="<f4").tobytes()
    members = {
        "sys_info": pickles({"protocol_version": 1000, "little_endian": True}),
        "pickle": (
            b"\x80\x02ccollections\nOrderedDict\n]("
            b"](U\x06weightctorch.nn.parameter\nParameter\n)R(U\x0211QNN\x88\x89tbe"
            b"](U\x04meanU\x0212Qee\x85R."
        ),
        "tensors": pickles(2, (11, 1, None))
        + longs(2, 2, 3, 1, 2, 1)
        + pickles((12, 1, None))
        + longs(1, 2, 1, 6),
        "storages": pickles(1, (1, "cpu", torch.FloatStorage)) + longs(8) + elements + pickles([]),
    }
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(data), 0.5
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def checkpoints() -> dict[str, bytes]:
    return {
        **{
            f"protocol{protocol}{'-legacy' * legacy}.pt": saved(views(), legacy, protocol)
            for protocol in range(1, 6)
            for legacy in (False, True)
        },
        "lone.bin": saved(torch.arange(10)[2:8:2]),
        "dtypes.pt": saved(dtypes()),
        "gpu.pth": from_gpu(False),
        "gpu-legacy.pth.tar": from_gpu(True),
        "module.pt": saved(Model()),
        "module-legacy.pkl": legacy_module(),
        "training.ckpt": saved(training()),
        "training-protocol5.ckpt": saved(training(), True, 5),
        "kinds.pt": saved(kinds()),
        "unchecked.pt": without_checksums(),
        "big-endian.pt": big_endian(),
        "zip64-deflated.pt": zip64(),
        "first-format.pth": first_format(),
    }


def other_files() -> dict[str, bytes]:
    script = io.BytesIO()
    torch.jit.save(torch.jit.script(nn.Identity()), script)
    exported = io.BytesIO()
    torch.export.save(torch.export.export(nn.Linear(1, 1), (torch.ones(1),)), exported)
    # Their contents name this machine's files, and only the members' names matter.
    blank = {"script.pt": script.getvalue(), "exported.pt2": exported.getvalue()}
    for name, data in blank.items():
        blank[name] = rezipped(data, dict.fromkeys(zipfile.ZipFile(io.BytesIO(data)).namelist(), b""))
    return {**blank, "float8.safetensors": safetensors.torch.save(every_float8())}


def tensors_in(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, torch.Tensor]]:
    if isinstance(value, nn.Module):
        value = value.state_dict(keep_vars=True)
    if isinstance(value, torch.Tensor):
        yield ".".join(path), value
    elif isinstance(value, dict | list | tuple | collections.deque):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(item, (*path, str(key)))


def hex_of(tensor: torch.Tensor) -> str:
    dense = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
    return dense.flatten().view(torch.uint8).numpy().tobytes().hex()


def describe(tensor: torch.Tensor, storages: dict[int, int]) -> dict[str, Any]:
    """`float32` has the values of elements that no dtype here holds."""
    dtype = str(tensor.dtype).removeprefix("torch.")
    if tensor.is_quantized or dtype in FLOAT8:
        return {"float32": hex_of(tensor.dequantize() if tensor.is_quantized else tensor.float())}
    if tensor.layout != torch.strided or dtype not in DTYPES:
        return {"throws": "DTYPE"}
    facts = {"dtype": dtype, "shape": tensor.shape}
    if tensor.is_conj() or tensor.is_neg():
        return {**facts, "hex": hex_of(tensor)}
    facts |= {"strides": tensor.stride(), "offset": tensor.storage_offset()}
    if tensor.is_meta:
        return facts
    storage = tensor.untyped_storage()
    return {
        **facts,
        "hex": hex_of(tensor),
        "storage": storages.setdefault(storage._cdata, len(storages)),
        "storageBytes": storage.nbytes(),
        "requiresGrad": tensor.requires_grad,
    }


def read(path: Path) -> list[tuple[str, dict[str, Any]]]:
    value = torch.load(path, map_location="cpu", weights_only=False)
    storages: dict[int, int] = {}
    return [(name, describe(tensor, storages)) for name, tensor in tensors_in(value)]


def main() -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    FOLDER.mkdir(exist_ok=True)
    readable = checkpoints()
    for name, data in (readable | other_files()).items():
        (FOLDER / name).write_bytes(data)
    expected = json.dumps({name: read(FOLDER / name) for name in readable})
    (FOLDER / "expected.json.gz").write_bytes(gzip.compress(expected.encode(), mtime=0))


if __name__ == "__main__":
    main()
