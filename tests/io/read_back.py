"""Checks that NumPy, safetensors and PyTorch read what stridewise wrote to fixtures/written/.

`make io-fixtures` runs it. The JavaScript tests then hold the writers to those same bytes.
"""

import zipfile

import numpy as np
import safetensors
import torch
from generate_fixtures import DTYPES, FIXTURES, Array, Description, describe, describe_tensor, sample

WRITTEN = FIXTURES / "written"


def viewed(array: Array) -> Array:
    """The view that `writtenFiles` in support.js takes."""
    return array[::-1, :, ::2].transpose(2, 0, 1)


def expected_members() -> dict[str, Description]:
    bits = torch.from_numpy(sample("float32")).bfloat16().view(torch.uint16).numpy()
    return {
        **{name: describe(viewed(sample(name))) for name in DTYPES},
        "bfloat16": {**describe(viewed(bits)), "dtype": "bfloat16"},
        "größe/scalar": describe(np.array(2.5)),
        "empty": describe(np.zeros((3, 0), "int16")),
    }


def describe_numpy(array: Array) -> Description:
    if array.dtype == np.dtype("V2"):
        return {**describe(array.view("<u2")), "dtype": "bfloat16"}
    return describe(array)


def check_checkpoint(expected: dict[str, Description], mmap: bool) -> None:
    value = torch.load(WRITTEN / "nested.pt", weights_only=True, mmap=mmap)
    assert {name: describe_tensor(value[name]) for name in expected} == expected
    for tensor in value["forward"]:
        assert (tensor.stride(), tensor.storage_offset()) == ((4, 2), 12)
        whole = tensor.as_strided((2, 3, 4), (12, 4, 1), 0)
        if (name := str(tensor.dtype).removeprefix("torch.")) in DTYPES:
            assert describe_tensor(whole) == describe(sample(name)), name
    base, columns, halves, again = shared = value["shared"]
    assert isinstance(shared, tuple) and again is base and torch.equal(columns, base.T[1:])
    assert len({tensor.untyped_storage().data_ptr() for tensor in shared}) == 1
    assert torch.equal(halves, torch.arange(12.0).view(3, 4).view(torch.int16))
    assert value["leaf"].requires_grad and not base.requires_grad
    assert repr(value["plain"]) == repr({(1, "a"): [None, True, -5, 2**70, 0.5, b"\xff"]})


def main() -> None:
    expected = expected_members()
    for name in [*DTYPES, "bfloat16"]:
        assert describe_numpy(np.load(WRITTEN / f"{name}.npy")) == expected[name], name
    for path in (WRITTEN / "stored.npz", WRITTEN / "compressed.npz"):
        assert zipfile.ZipFile(path).testzip() is None, path
        assert {name: describe_numpy(a) for name, a in np.load(path).items()} == expected, path

    for mmap in (False, True):
        check_checkpoint(expected, mmap)

    del expected["complex128"]
    with safetensors.safe_open(WRITTEN / "all.safetensors", "pt") as file:
        assert file.metadata() == {"note": 'größe "1"'}
        assert {name: describe_tensor(file.get_tensor(name)) for name in file.keys()} == expected
    versions = (f"{module.__name__} {module.__version__}" for module in (np, safetensors, torch))
    print(", ".join(versions), "read every file back")


if __name__ == "__main__":
    main()
