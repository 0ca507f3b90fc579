#!/usr/bin/env bash
# Makes the demo valley: its terrain, a GLB of the whole scene and a preview map.
set -euo pipefail

if [ $# != 2 ]; then
  echo "usage: $0 BIN_FOLDER OUT_FOLDER" >&2
  exit 2
fi
bin=$1
out=$2
recipe=$out/valley.json

"$bin/make_valley" "$out"
# The copy is there to be played with, so an edited one is kept.
if [ ! -e "$recipe" ]; then
  cp "$(dirname "$0")/valley.json" "$recipe"
elif ! cmp -s "$(dirname "$0")/valley.json" "$recipe"; then
  echo "Using your version of $recipe; delete it to start afresh."
fi
"$bin/strew" scatter "$recipe" -o "$out/valley.glb" --terrain-image "$out/colour.png"
"$bin/strew" preview "$recipe" -o "$out/preview.png" >/dev/null

cat <<TEXT

The scene:   $out/valley.glb  (for any glTF viewer that has instancing)
The map:     $out/preview.png
The recipe:  $recipe

To fly through it in wind (if npm was installed when Strew was built):
  $bin/strew view $recipe --terrain-image $out/colour.png
TEXT
