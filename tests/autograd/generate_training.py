"""Trains the attention example in PyTorch, and writes its losses to fixtures/training.json.

Needs PyTorch 2.14 and Node: python tests/autograd/generate_training.py
"""

import json
import subprocess
from pathlib import Path

import torch
import torch.nn.functional as F

HERE = Path(__file__).parent
HEADS = 4

PRINT_START = """
import { LEARNING_RATE as rate } from "../../demo/node/attention.js";
import { trainingStart } from "./training-start.js";
console.log(JSON.stringify({ ...trainingStart(), rate }, (_, value) => value.toArray?.() ?? value));
"""


def loss_of(weights: dict[str, torch.Tensor], sequences: torch.Tensor) -> torch.Tensor:
    embedded = F.embedding(sequences, weights["digits"]) + weights["positions"]
    queries, keys, values = (
        part.unflatten(-1, (HEADS, -1)).transpose(1, 2)
        for part in (embedded @ weights["projections"]).chunk(3, dim=-1)
    )
    mixed = F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
    return F.cross_entropy((mixed @ weights["readout"]).flatten(0, 1), sequences.flip(1).flatten())


def main() -> None:
    command = ["node", "--input-type=module", "--eval", PRINT_START]
    start = json.loads(subprocess.check_output(command, cwd=HERE))
    weights = {
        name: torch.tensor(values, requires_grad=True) for name, values in start["weights"].items()
    }
    optimizer = torch.optim.SGD(weights.values(), lr=start["rate"])
    losses: list[float] = []
    for batch in start["batches"]:
        optimizer.zero_grad()
        loss = loss_of(weights, torch.tensor(batch))
        loss.backward()
        optimizer.step()
        losses.append(round(loss.item(), 7))
    fixture = {"pytorch": torch.__version__, "losses": losses}
    (HERE / "fixtures/training.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    main()
