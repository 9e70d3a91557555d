"""Checks that NumPy and safetensors read what stridewise wrote to fixtures/written/.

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


def main() -> None:
    expected = expected_members()
    for name in [*DTYPES, "bfloat16"]:
        assert describe_numpy(np.load(WRITTEN / f"{name}.npy")) == expected[name], name
    for path in (WRITTEN / "stored.npz", WRITTEN / "compressed.npz"):
        assert zipfile.ZipFile(path).testzip() is None, path
        assert {name: describe_numpy(a) for name, a in np.load(path).items()} == expected, path

    del expected["complex128"]
    with safetensors.safe_open(WRITTEN / "all.safetensors", "pt") as file:
        assert file.metadata() == {"note": 'größe "1"'}
        assert {name: describe_tensor(file.get_tensor(name)) for name in file.keys()} == expected
    print(f"NumPy {np.__version__} and safetensors {safetensors.__version__} read every file back")


if __name__ == "__main__":
    main()
