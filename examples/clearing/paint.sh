#!/usr/bin/env bash
# Paints a clearing and a path into a copy of clearing.json, and draws the result.
set -euo pipefail

if [ $# != 2 ]; then
  echo "usage: $0 STREW OUT_FOLDER" >&2
  exit 2
fi
strew=$1
out=$2
recipe=$out/clearing.json
path=("0,150" "30,140" "55,118" "90,90" "120,72" "145,40" "180,28")

mkdir -p "$out"
if [ -e "$out/clearing.edits.jsonl" ]; then
  echo "$out already has edits: choose another folder, or delete clearing.edits.jsonl" >&2
  exit 2
fi
cp "$(dirname "$0")"/{clearing.json,hills.pgm} "$out"

# The clearing: a soft edge, young trees around it, and a meadow in it.
"$strew" erase "$recipe" --layer trees --at 90,90 --radius 42 --falloff 14
"$strew" reapply "$recipe" --layer trees --at 90,90 --radius 46 --falloff 8 --set 'scale=[0.3,0.55]'
"$strew" paint "$recipe" --layer meadow --at 90,90 --radius 38 --falloff 16

# The path: cut through the trees and the meadow, then strewn with stones.
"$strew" erase "$recipe" --layer trees --path "${path[@]}" --radius 8 --falloff 3
"$strew" erase "$recipe" --layer meadow --path "${path[@]}" --radius 3.5 --falloff 1.5
"$strew" paint "$recipe" --layer stones --path "${path[@]}" --radius 2.2 --falloff 1

# One old tree, placed by hand.
"$strew" edit "$recipe" --layer trees --add --at 84,77 --asset broadleaf --scale 1.5

"$strew" scatter "$recipe" -o "$out/clearing.glb" --terrain
"$strew" preview "$recipe" -o "$out/clearing.png" --density trees --width 700
