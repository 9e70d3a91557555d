"""Writes fixtures/ with NumPy, safetensors and Python's zipfile; run by `make io-fixtures`.

expected.json holds what those libraries read back from each file, as row-major little-endian hex.
"""

import io
import json
import struct
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from PIL import Image

FIXTURES = Path(__file__).parent / "fixtures"
DTYPES = (
    "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 "
    "float16 float32 float64 complex64 complex128"
).split()
Array = NDArray[Any]
Description = dict[str, Any]


def sample(name: str) -> Array:
    """A [2, 3, 4] array that starts with the dtype's extremes."""
    dtype = np.dtype(name)
    counting = np.arange(24)
    if dtype.kind == "b":
        return (counting % 5 < 2).reshape(2, 3, 4)
    values = counting.astype(dtype)
    if dtype.kind in "iu":
        values[:2] = np.iinfo(dtype).min, np.iinfo(dtype).max
    else:
        limits = np.finfo(dtype)
        values[:6] = limits.min, limits.smallest_subnormal, -0.0, np.inf, np.nan, 0.1
    if dtype.kind == "c":
        values.imag = -0.5 * counting
    return values.reshape(2, 3, 4)


def npy_bytes(array: Array, version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(header: str, array: Array) -> bytes:
    """A header that today's NumPy reads but does not write."""
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + array.tobytes()


class Pipe(io.BytesIO):
    """It cannot seek, so zipfile puts the sizes after each member."""

    def seek(self, offset: int, whence: int = 0) -> int:
        raise OSError("a pipe cannot seek")


def zipped(
    members: list[tuple[str, bytes]],
    method: int = zipfile.ZIP_DEFLATED,
    into: type[io.BytesIO] = io.BytesIO,
    comment: bytes = b"",
) -> bytes:
    file = into()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = comment
        for name, data in members:
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


def npz_bytes(arrays: Mapping[str, Array], compress: bool = False) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(file, allow_pickle=True, **arrays)
    return file.getvalue()


def npy_files() -> dict[str, bytes]:
    floats = sample("float32")
    bf16 = torch.tensor([[1, -2.5], [3e38, 0.1]]).bfloat16().view(torch.uint16).numpy()
    python2 = "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L, 3L, 4L), }  \n"
    terse = '{"shape":(24,),"fortran_order":False,"descr":"<f4"}'
    return {
        **{f"dtypes/{name}.npy": npy_bytes(sample(name)) for name in DTYPES},
        "fortran.npy": npy_bytes(np.asfortranarray(floats)),
        "version2.npy": npy_bytes(floats, (2, 0)),
        "version3.npy": npy_bytes(floats, (3, 0)),
        "scalar.npy": npy_bytes(np.array(2.5)),
        "vector.npy": npy_bytes(floats.ravel()),
        "empty.npy": npy_bytes(np.zeros((3, 0, 2), "int16")),
        "rank16.npy": npy_bytes(np.arange(4, dtype="uint8").reshape((2,) + (1,) * 14 + (2,))),
        "python2.npy": with_header(python2, floats),
        "misaligned.npy": with_header(terse, floats),
        "two_arrays.npy": npy_bytes(floats) + npy_bytes(sample("int8")),
        "bfloat16.npy": npy_bytes(bf16.view("V2")),
    }


def npz_files() -> dict[str, bytes]:
    arrays = {name: sample(name) for name in DTYPES}
    swapped = {
        name: np.asfortranarray(array.astype(array.dtype.newbyteorder(">")))
        for name, array in arrays.items()
    }
    unsupported = {
        "object": np.array([None, 1]),
        "unicode": np.array(["a", "bc"]),
        "bytes": np.array([b"a"]),
        "record": np.zeros(2, [("a]'\"", "<i4"), ("b", [("c", "<f4", (2,))])]),
        "date": np.array(["2000-01-01"], "datetime64[D]"),
        "long_double": np.zeros(2, np.longdouble),
        "fine": sample("int8"),
    }
    a, b = npy_bytes(sample("int16")), npy_bytes(sample("float64"))
    pair = [("a.npy", a), ("b.npy", b)]
    odd_names = [("größe/層.npy", a), ("bare", b), ("twice.npy", a), ("twice.npy", b)]
    with mock.patch.multiple(zipfile, ZIP64_LIMIT=0, ZIP_FILECOUNT_LIMIT=0):
        zip64 = zipped(pair)
    return {
        "stored.npz": npz_bytes(arrays),
        "big_endian_fortran.npz": npz_bytes(swapped, compress=True),
        "unsupported.npz": npz_bytes(unsupported, compress=True),
        "nothing.npz": npz_bytes({}),
        "zip64.npz": zip64,
        "streamed.npz": zipped(pair, into=Pipe),
        "streamed_stored.npz": zipped(pair, zipfile.ZIP_STORED, into=Pipe),
        "names.npz": zipped(odd_names, comment=b"a comment"),
    }


def safetensors_files() -> dict[str, bytes]:
    tensors = {name: torch.from_numpy(sample(name)) for name in DTYPES if name != "complex128"}
    tensors["bfloat16"] = tensors["float32"].bfloat16()
    odd = {
        "scalar": torch.tensor(7),
        "empty": torch.zeros(0, 3),
        "float8": torch.ones(3).to(torch.float8_e4m3fn),
    }
    return {
        "dtypes.safetensors": safetensors.torch.save(tensors, {"note": 'größe "1"'}),
        "odd.safetensors": safetensors.torch.save(odd),
        "nothing.safetensors": safetensors.torch.save({}),
    }


def wrong_files() -> dict[str, bytes]:
    checkpoint = io.BytesIO()
    torch.save({"w": torch.ones(2)}, checkpoint)
    return {
        "checkpoint.pt": checkpoint.getvalue(),
        "bzip2.zip": zipped([("a.npy", npy_bytes(sample("int8")))], zipfile.ZIP_BZIP2),
    }


def describe(array: Array) -> Description:
    if array.dtype.name not in DTYPES:
        return {"throws": "DTYPE"}
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {"dtype": array.dtype.name, "shape": array.shape, "hex": data.hex()}


def describe_tensor(tensor: torch.Tensor) -> Description:
    if tensor.dtype == torch.float8_e4m3fn:
        return {"throws": "DTYPE"}
    if tensor.dtype == torch.bfloat16:
        return {**describe(tensor.view(torch.uint16).numpy()), "dtype": "bfloat16"}
    return describe(tensor.numpy())


def read(path: Path) -> Description:
    if path.suffix == ".safetensors":
        tensors = safetensors.torch.load_file(path)
        return {"members": {name: describe_tensor(tensor) for name, tensor in tensors.items()}}
    loaded = np.load(path, allow_pickle=True)
    if path.suffix == ".npy":
        return describe(loaded)
    return {"members": {name: describe(loaded[name]) for name in loaded.files}}


def write_images() -> None:
    """PNGs of each kind, each with the result that the image script should give."""
    pixels = np.random.default_rng(1).integers(0, 256, (9, 17, 4), "uint8")
    rgba = Image.fromarray(pixels)
    images = {mode: rgba.convert(mode) for mode in ("RGBA", "RGB", "LA", "L", "1")}
    images["P"] = images["RGB"].quantize(8)
    images["I16"] = Image.fromarray(pixels.view("<u2")[..., 0])
    for mode in ("RGB", "L"):
        keyed = images[f"{mode}-keyed"] = images[mode].copy()
        keyed.info["transparency"] = keyed.getpixel((4, 4))
    results = {}
    for name, image in images.items():
        image.save(FIXTURES / "images" / f"{name}.png")
        plain = image.convert({"1": "L", "P": "RGB"}[name]) if name in ("1", "P") else image
        results[name] = np.atleast_3d(plain)[1:8, 2:15][:, ::-1].transpose(2, 0, 1).astype("f4")
    (FIXTURES / "images" / "expected.npz").write_bytes(npz_bytes(results, compress=True))


def main() -> None:
    warnings.filterwarnings("ignore", "Duplicate name|Reading `.npy`")
    for folder in ("dtypes", "images"):
        (FIXTURES / folder).mkdir(parents=True, exist_ok=True)
    readable = npy_files() | npz_files() | safetensors_files()
    for name, data in (readable | wrong_files()).items():
        (FIXTURES / name).write_bytes(data)
    lines = [f"{json.dumps(name)}: {json.dumps(read(FIXTURES / name))}" for name in readable]
    (FIXTURES / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    write_images()


if __name__ == "__main__":
    main()
