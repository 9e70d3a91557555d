"""PyTorch's side of pytorch.js. Each line of JSON that comes in gets one in answer."""

import base64
import json
import sys
import time

import torch

torch.set_num_threads(1)


def load(values, shape, dtype):
    floats = torch.frombuffer(bytearray(base64.b64decode(values)), dtype=torch.float32)
    return floats.reshape(shape).to(getattr(torch, dtype), copy=True)


def answer(value):
    print(json.dumps(value), flush=True)


answer(torch.__version__)
for line in sys.stdin:
    request = json.loads(line)
    if "expression" in request:
        # New work: answers with its values, to be checked.
        names = dict(zip("abc", (load(**tensor) for tensor in request["inputs"])))
        names.update(torch=torch, F=torch.nn.functional)
        work = eval(f"lambda: {request['expression']}", names)
        answer(work().flatten().tolist())
    else:
        start = time.perf_counter()
        for _ in range(request["times"]):
            work()
        answer(1000 * (time.perf_counter() - start))
