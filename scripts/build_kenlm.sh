#!/bin/sh
# Build KenLM's lmplz, build_binary and query into FOLDER/bin, for scripts/benchmark.py --kenlm.
# They handle orders up to 6, as KenLM does by default. The benchmark's groups `orders` and `units`
# need KENLM_MAX_ORDER=20, which makes KenLM's states larger. JOBS limits the parallel compilers.
#
# Needs pip, cmake, a C++ compiler and Boost. On Debian or Ubuntu:
#   apt-get install cmake libboost-program-options-dev libboost-system-dev \
#       libboost-thread-dev libboost-test-dev
set -eu

if [ $# -ne 1 ]; then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
folder=$1
version=0.3.0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

"${PYTHON:-python3}" -m pip download --no-deps --no-binary kenlm --dest "$work" "kenlm==$version"
tar xzf "$work/kenlm-$version.tar.gz" -C "$work"
cmake -S "$work/kenlm-$version" -B "$work/build" -DCMAKE_BUILD_TYPE=Release \
    -DKENLM_MAX_ORDER="${KENLM_MAX_ORDER:-6}"
cmake --build "$work/build" -j "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" \
    --target lmplz build_binary query

mkdir -p "$folder/bin"
for tool in lmplz build_binary query; do
    cp "$work/build/bin/$tool" "$folder/bin/"
done
echo "KenLM's tools are in $folder/bin"
