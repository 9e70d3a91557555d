/** What the page says at a line where the real library would behave otherwise. */
export const notes = {
  overlap:
    "The source overlaps the destination, and PyTorch may silently smear values. stridewise is stricter: as in NumPy, the source is read first.",
  selfOverlap:
    "Several elements of the destination share a slot. The real library may write anyway, with a result that depends on its loop order. stridewise is stricter, and refuses.",
  uncheckedBounds:
    "The real library does not check these bounds, and would reach beyond the buffer. stridewise is stricter, and refuses.",
  random: "The random values differ from the real library's. Shapes and strides do not.",
  empty: "The real library leaves old bytes in an empty tensor. Here they are zeros.",
  device: "There is no GPU here, so the tensor stays where it is. A real move to a GPU copies.",
  noMixedPrecision: "There is no GPU here, so mixed precision is off, as in PyTorch without one.",
  uncompiled:
    "Nothing is compiled here. PyTorch would wrap a module, and put _orig_mod. before the names of its parameters.",
  conjugate: "PyTorch's conj is a view with a flag. Here it is a copy.",
  nonLeafGrad:
    "Only leaves collect a gradient, so this one is None; retain_grad() would keep it. PyTorch warns about it too.",
  ownWrites:
    "PyTorch also counts its own writes to a gradient or to an optimiser's state, so its number can be higher.",
  shapesOnly:
    "This is too large for the page, so it goes on with shapes and strides alone, on meta tensors. What depends on it has no values.",
  wording: "The real library raises the same kind of error, in other words.",
  ties: "The real library does not promise this order. Here it is sorted, and ties keep their order.",
  escaped:
    "A tensor that backward needs was overwritten by a write that PyTorch does not count: through .data or a NumPy array, or by batch norm in its running statistics. PyTorch does not notice, and the gradient can be silently wrong. stridewise is stricter: it counts every write to a storage, and refuses.",
  swappedData:
    "A tensor that backward needs was given other data. PyTorch silently uses the new values, so its gradient can be wrong. stridewise keeps the values that were saved.",
  resized:
    "The real library resizes the storage itself, so its other views follow. Here they keep the old one.",
  bridgeOffset:
    "PyTorch sees a storage that starts at the array's first element, and so an offset of 0. Here the storage is the whole buffer.",
  rounding: "The real library does these sums in another order, so the last digits can differ.",
  undefinedCast:
    "This integer dtype cannot hold some of these floats, so the result depends on the processor. Here it is that of x86.",
  floatErrors:
    "Here only elementwise calls raise. NumPy also raises at an underflow, an overflow of integer scalars, and in reductions and casts.",
  refcheck:
    "NumPy refuses this if another name refers to the same array. The playground checks for views alone.",
  bufferCopied: "The real library shares these bytes with the bytearray. Here they are copied.",
  optimized: "With optimize, NumPy's result can have its dims in another order in memory.",
  nearlyWhole:
    "A rounding error decides whether a float prints as 1. or as 1.0000, and the real library may round otherwise.",
  fortranFile: "NumPy's file would keep this array in Fortran order. Here it is saved row-major.",
  foreignObjects:
    "This file holds objects of other classes, which PyTorch makes only with weights_only=False. Here they cannot be used, and only their tensors are drawn.",
  fileBytes:
    "The file holds the same tensors as the real library's would, but its size can differ by some bytes.",
};
