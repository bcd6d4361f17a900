#!/bin/sh
# Installs a built Arpent to a temporary prefix, then builds and runs the C and C++ examples and
# tests against that copy. Needs cmake, C and C++ compilers, pkg-config, valgrind and GDAL's headers.
#
#   tests/capi/check.sh target/release [OPTIONS OF CTEST]
set -eu

built=$(realpath "${1:?give the folder that holds libarpent.so and arpent}")
shift
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake -S "$root/cmake" -B "$work/package" -DARPENT_BUILT_DIR="$built" >/dev/null
cmake --install "$work/package" --prefix "$work/installed" >/dev/null
# Nothing may depend on where it was installed.
mv "$work/installed" "$work/moved"

cmake -S "$root/tests/capi" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/moved" \
    -DCMAKE_RULE_MESSAGES=OFF >/dev/null
cmake --build "$work/build" --parallel "$(nproc)"
cd "$work/build"
ctest --output-on-failure --parallel "$(nproc)" "$@"
