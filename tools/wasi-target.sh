#!/bin/sh
# Prints the flags that make $CLANG build for WASI. New clangs deprecate the name wasm32-wasi, but
# an older wasi-libc is installed under no other.
case $(${CLANG:-clang} --target=wasm32-wasip1 -print-file-name=libc.a 2>/dev/null) in
  /*wasip1*) echo --target=wasm32-wasip1 ;;
  *) echo --target=wasm32-wasi -Wno-deprecated ;;
esac
