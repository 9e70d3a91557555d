import type { Link } from "./links.ts";

export const welcome: Omit<Link, "embed"> = {
  code: `import torch

x = torch.arange(12).view(3, 4)
t = x.T        # swaps the strides
col = x[:, 1]  # every 4th slot
col[2] = 99    # all three see it
`,
  step: null,
  selection: { tensor: "t", index: [1, 2] },
};

export const examples: Record<string, string> = {
  "Views and a write": welcome.code,
  "A view that is refused": `import torch

x = torch.arange(6).view(2, 3)
t = x.T
flat = t.view(6)   # try reshape
`,
  "A copy and its read order": `import torch

x = torch.arange(6).view(2, 3)
dense = x.T.contiguous()
`,
  "An in-place autograd error": `import torch

w = torch.tensor([0., 1.], requires_grad=True)
y = w.exp()
y += 1             # try y = y + 1
y.sum().backward()
`,
  "The same error in a module": `import torch
from torch import nn

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(2, 2)

    def forward(self, x):
        out = self.fc(x).relu()
        out += x   # try out = out + x
        return out

net = Block()
y = net(torch.ones(2))
y.sum().backward()
`,
  "NumPy, in bytes": `import numpy as np

a = np.arange(12, dtype=np.int16).reshape(3, 4)
b = a[::-1, ::2]
print(b.strides, np.shares_memory(a, b))
`,
  "A grid of grids": `import torch

x = torch.arange(12).view(2, 2, 3)
p = x.permute(2, 0, 1)
`,
  "Out of bounds": `import torch

x = torch.arange(10)
v = x.as_strided((3, 4), (4, 1), 0)
`,
  "Saving a slice": `import torch

big = torch.arange(10_000)
torch.save(big[:5], "slice.pt")
torch.save(big[:5].clone(), "clone.pt")
del big
# All 10,000 came along.
few = torch.load("slice.pt")
`,
  "A million elements": `import torch

i = torch.linspace(0, 7, 1000)
waves = i[:, None].sin() + (i * i).cos()
del i
corner = waves[:500, :300].T
dense = corner.contiguous()
`,
};
