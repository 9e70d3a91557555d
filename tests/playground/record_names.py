"""Lists the names that the real modules and classes have, so that the playground can tell a
feature that it lacks from a mistake in a script.

    python tests/playground/record_names.py
"""

import json
from pathlib import Path

import numpy
import torch

TARGET = Path(__file__).parent / "../../demo/playground/src/libraries/common/real-names.generated.json"

OWNERS = {
    "torch": torch,
    "torch.Tensor": torch.Tensor,
    "torch.nn": torch.nn,
    "torch.nn.functional": torch.nn.functional,
    "numpy": numpy,
    "numpy.ndarray": numpy.ndarray,
    "numpy.random": numpy.random,
    "numpy.random.Generator": numpy.random.Generator,
    "numpy.random.RandomState": numpy.random.RandomState,
}

# A private name is always taken for one that the playground lacks.
names = {key: " ".join(name for name in dir(owner) if name[0] != "_") for key, owner in OWNERS.items()}
TARGET.write_text(json.dumps(names, indent=2) + "\n")
