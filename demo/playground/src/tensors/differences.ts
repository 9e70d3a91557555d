/** What the page says at a line where the real library would behave otherwise. */
export const differences = {
  negativeStep:
    "PyTorch refuses a negative step. Here, as in NumPy, it gives a view with a negative stride.",
  negativeStride: "PyTorch refuses negative strides. Here, as in NumPy, they walk backwards.",
  flip: "PyTorch's flip copies, because it has no negative strides. Here, as in NumPy, it is a view.",
  data: "In PyTorch, .data has a version counter of its own, so a write through it escapes autograd's check. Here the counter is on the storage, and every write counts.",
  bridge:
    "Real NumPy shares the memory but not the version counter, so its writes escape autograd's check. Here every write counts.",
  overlap:
    "The source overlaps the destination. PyTorch refuses this or silently smears values. Here, as in NumPy, the source is read first.",
  selfOverlap:
    "Several elements of the destination share a slot. The real library may write anyway, with a result that depends on its loop order.",
  piece:
    "PyTorch refuses a write to a piece from split, chunk, unbind or a for loop when it requires grad. Here autograd follows it, as through any view.",
  unchecked: "NumPy does not check these bounds: it would read whatever lies beyond the buffer.",
  metaBounds: "PyTorch does not check bounds on a meta tensor.",
  random: "The random values differ from the real library's. Shapes and strides do not.",
  empty: "The real library leaves old bytes in an empty tensor. Here they are zeros.",
  relayout:
    "PyTorch also moves the version counter when it changes a layout in place. Here a rebind is no write.",
  device: "There is no GPU here, so the tensor stays where it is. A real move to a GPU copies.",
  conjugate: "PyTorch's conj is a view with a flag. Here it is a copy.",
  nonLeafGrad: "Only leaves collect a gradient, so this one is None. PyTorch warns about it too.",
};
