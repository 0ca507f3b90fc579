#!/usr/bin/env bash
# Copies an example to a folder of its own, and makes its ground and a map there.
set -euo pipefail

here=$(dirname "$0")
if [ $# != 2 ] || [ ! -e "$here/$1/ground.txt" ]; then
  echo "usage: $0 alpine|jungle|meadow|park OUT_FOLDER" >&2
  exit 2
fi
bin=${STREW_BIN:-$here/../build/bin}
out=$2
recipe=$out/$1.json

mkdir -p "$out"
# The copies are there to be played with, so edited ones are kept.
for file in "$here/$1"/*; do
  if [ ! -e "$out/${file##*/}" ]; then
    cp "$file" "$out"
  fi
done
if [ "$1" = alpine ]; then
  "$bin/make_valley" "$out/valley"
fi
"$bin/make_ground" "$recipe" "$out/ground.txt"
"$bin/strew" preview "$recipe" -o "$out/map.png"
echo "To walk through it: $bin/strew view $recipe --terrain-image $out/colour.png"
