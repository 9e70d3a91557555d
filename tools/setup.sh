#!/bin/sh
# Usage: sh tools/setup.sh NEED...
# Installs whichever of the named needs the machine lacks, and says so first. A tool that already
# works is left alone, wherever it came from.
set -eu
cd "$(dirname "$0")/.."
: "${EMCC:=emcc}" "${CLANG:=clang}" "${CC:=cc}"

on_path() { command -v "$1" >/dev/null 2>&1; }

# Whether clang links a program with these flags, which takes the matching libraries.
links() {
  echo '#include <stdlib.h>
    int main(void) { return EXIT_SUCCESS; }' |
    $CLANG "$@" -x c - -o build/probe >/dev/null 2>&1
}

works() {
  case $1 in
    emcc) on_path "$EMCC" ;;
    cc) on_path "${CC%% *}" ;;
    wasi-libc) links $(CLANG="$CLANG" sh tools/wasi-target.sh) ;;
    sanitizers) links -fsanitize=address,undefined,fuzzer-no-link ;;
    chromium) on_path "${CHROMIUM:-chromium}" || on_path chromium-browser || on_path google-chrome ;;
    *) on_path "$1" ;;
  esac
}

# Clang's runtime libraries must be of its own version. Without a clang, Debian's defaults agree.
clang_packages() {
  if on_path "$CLANG"; then
    echo "libclang-rt-$($CLANG -dumpversion | cut -d. -f1)-$1"
  else
    echo "clang libclang-rt-$1"
  fi
}

debian_packages() {
  case $1 in
    emcc) echo emscripten ;;
    cc) echo gcc libc6-dev ;;
    wasi-libc) echo "wasi-libc lld $(clang_packages dev-wasm32)" ;;
    sanitizers) clang_packages dev ;;
    chromium) echo chromium fonts-dejavu-core ;;
    llvm-*) echo llvm ;;
    *) echo "$1" ;;
  esac
}

# Sets $missing and $packages.
survey() {
  missing=
  packages=
  for need in "$@"; do
    works "$need" && continue
    missing="$missing $need"
    for package in $(debian_packages "$need"); do
      case "$packages " in *" $package "*) ;; *) packages="$packages $package" ;; esac
    done
  done
}

give_up() {
  cat >&2 <<MESSAGE
stridewise: $1.
  Missing:$missing
  On Debian or Ubuntu: sudo apt-get install$packages
  Elsewhere, put the same tools on PATH; docs/development.md lists them.
MESSAGE
  exit 1
}

install_packages() {
  on_path apt-get || give_up "some tools are missing, and there is no apt-get to install them"
  as_root=
  if [ "$(id -u)" != 0 ]; then
    on_path sudo || give_up "some tools are missing, and installing them needs root or sudo"
    as_root=sudo
  fi
  echo "stridewise: missing$missing; installing with ${as_root:+sudo }apt-get:$packages"
  # A broken third-party source fails the update, yet need not stop the install.
  $as_root apt-get update -qq || true
  $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $packages ||
    give_up "apt-get could not install the missing tools"
}

require_node() {
  on_path npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null &&
    return
  echo "stridewise: this needs Node 20 or later, with npm, first on PATH; see https://nodejs.org" >&2
  exit 1
}

require_node
mkdir -p build
survey "$@"
if [ -n "$missing" ]; then
  install_packages
  survey "$@"
  [ -z "$missing" ] || give_up "some tools still do not work after the install"
  # Debian's emscripten brings a Node of its own, which may now come first.
  require_node
fi

if ! node tools/has-packages.js; then
  echo "stridewise: installing the npm packages of package-lock.json into node_modules"
  npm ci --ignore-scripts --no-audit --no-fund
fi
