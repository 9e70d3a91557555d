// Files that no reader here takes: what each is, and what to do with it.

const VIA_NUMPY = "export its arrays with numpy.savez";

/** Each is matched against the first bytes as Latin-1. @type {[RegExp, string][]} */
export const FOREIGN_OPENINGS = [
  [/^$/, "an empty file; check that it was written or downloaded in full"],
  [/^version https?:\S*(git-lfs|hawser)/, "a Git LFS pointer; fetch the file with `git lfs pull`"],
  [/^(\.\.\/|\.git|\/annex).*\/objects\//, "a git-annex pointer; fetch it with `git annex get`"],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|title|!--)/i,
    "an HTML page, perhaps a server's error page; check the address it came from",
  ],
  [/^(\xef\xbb\xbf)?\s*<[?a-z]/i, "XML or HTML, perhaps a server's error; check its address"],
  [/^.{257}ustar/s, "a tar archive; unpack it first"],
  [
    /^(\x80[\cB-\cE]|\([dl]p\d+\n|c[a-z_.]+\n\w+\n)/,
    "a Python pickle on its own; load it in Python, and save it with torch.save or numpy.savez. If it is the data.pkl of an unpacked checkpoint, zip its folder again",
  ],
  [/^.\x8b\cH/, "a gzip file; decompress it first"],
  [/^BZh\d1AY/, "a bzip2 file; decompress it first"],
  [/^\xfd7zXZ/, "an xz file; decompress it first"],
  [/^\(\xb5\/\xfd/, "a Zstandard file; decompress it first"],
  [/^7z\xbc\xaf/, "a 7-Zip archive; unpack it first"],
  [/^Rar!\cZ/, "a RAR archive; unpack it first"],
  [/^MATLAB \d/, `a MATLAB file; load it with SciPy or h5py, and ${VIA_NUMPY}`],
  [/^\x89HDF/, `an HDF5 file; ${VIA_NUMPY}`],
  [/^CDF[\cA\cB\cE]/, `a NetCDF file; ${VIA_NUMPY}`],
  [/^SIMPLE {2}=/, `a FITS file; ${VIA_NUMPY}`],
  [/^PAR1/, `a Parquet table; ${VIA_NUMPY}`],
  [/^ARROW1/, `an Arrow table; ${VIA_NUMPY}`],
  [/^SQLite format/, `an SQLite database; ${VIA_NUMPY}`],
  [/^GGUF/, "a GGUF model; convert it to safetensors"],
  [/^.{4}TFL3/s, `a TensorFlow Lite model; ${VIA_NUMPY}`],
  [/^.{4}ET\d\d/s, "an ExecuTorch program; save the model's state_dict() with torch.save"],
  // A protocol buffer whose first field is a small version, and whose second is one of a model's.
  [/^\cH[\cA-\cZ][\cR\cZ"(2:B]/, `an ONNX model; load it with the onnx package, and ${VIA_NUMPY}`],
  [/^\x89PNG/, "a PNG image; decode it, then use fromImageData"],
  [/^\xff\xd8\xff/, "a JPEG image; decode it, then use fromImageData"],
  [/^(II\*\0|MM\0\*)/, "a TIFF image; decode it, then use fromImageData"],
  [/^%PDF-/, "a PDF document"],
  [/^\xef\xbf\xbdNUMPY/, "a .npy file that was damaged by being read as text; fetch it as bytes"],
  [/^\xef\xbf\xbd[\cB-\cE]/, "a pickle that was damaged by being read as text; fetch it as bytes"],
  [/^(\xff\xfe|\xfe\xff)/, "UTF-16 text; an index of shards must be saved as UTF-8"],
  [
    /^(\xef\xbb\xbf)?\s*[{[]([\s -~]{63}|[\s -~]*$)/,
    'JSON text, perhaps a server\'s error; if it is an index of shards, give its path to load() of "stridewise/node"',
  ],
  [/^([\s -~]{64}|[\s -~]+$)/, "plain text, perhaps a server's error"],
];

/** Each is matched against the names of a zip file's members. @type {[RegExp, string][]} */
export const FOREIGN_ZIPS = [
  [
    /^([^/]*\/)?(archive_format|serialized_exported_program\.json)$/,
    "a program of torch.export (.pt2); load it with torch.export.load, and save its state_dict with torch.save",
  ],
  [
    /^[^/]*\/(constants\.pkl|model\.json)$/,
    "a TorchScript archive; load it with torch.jit.load, and save its state_dict() with torch.save",
  ],
  [
    /^[^/]*\/\.data\/extern_modules$/,
    "an archive of torch.package; load its model, and save the state_dict() with torch.save",
  ],
  [/^model\.weights\.(h5|npz)$/, `a Keras model; load it, and ${VIA_NUMPY}`],
  [/(^|\/)(\.zarray|zarr\.json)$/, `a Zarr store; ${VIA_NUMPY}`],
  [/^\[Content_Types\]\.xml$/, "an Office document, such as a spreadsheet"],
];
