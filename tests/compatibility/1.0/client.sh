#!/usr/bin/env bash
# A user's script, run in a copy of files/. It fails on a wrong exit status, and prints the names
# of each command's flags and of the keys in its JSON.
set -euo pipefail

# exits STATUS ARGUMENT...
exits() {
  local status=0
  strew "${@:2}" >said.txt 2>errors.txt || status=$?
  if [ "$status" != "$1" ]; then
    echo "strew ${*:2} gave $status, not $1" | cat - errors.txt >&2
    exit 1
  fi
}

keys_in() { grep -oE '"[a-z_0-9]+": ?' "$2" | tr -d ' ' | sed "s/^/$1 /"; }

# json LABEL STATUS ARGUMENT...
json() {
  exits "${@:2}" --json
  keys_in "$1" said.txt
}

for command in scatter build merge diff check explain init inspect preview view schema paint erase \
  reapply select edit lock unlock undo completions manual "bake "{brush,density,direction,light} \
  "bake "{mask,rig,trails,wind}; do
  read -ra words <<<"$command"
  exits 0 "${words[@]}" --help
  grep -oE '^ +(-[a-z],)?--[a-z-]+' said.txt | tr -d ' ' | sed "s/^/$command /"
done
exits 0 --version
exits 2 scatter recipe.json
exits 3 inspect absent.png
exits 4 scatter recipe.json -o hills.pgm/out.csv

# Stored files agree with each other, and with what the recipe gives.
exits 0 diff layout.strew world
exits 0 check recipe.json layout.gltf --skip floating --skip buried --skip overlapping
json inspect-layout 0 inspect layout.strew
json inspect-world 0 inspect world
json inspect-recipe 0 inspect recipe.json
json inspect-raster 0 inspect hills.pgm --size 64 --height-range 0,14
json inspect-model 0 inspect slab.gltf
exits 0 schema
grep -oE '"[a-z_0-9]+": ?\{' said.txt | tr -d ' {' | sed 's/^/schema /' |
  grep -vE '"(asset|band|biome|border|definitions|items|lod|surface)"' # No recipe has these.

json scatter 0 scatter recipe.json -o out.glb --ids --terrain --threads 2 --report report.json
for format in gltf csv strew usda tscn; do
  exits 0 scatter recipe.json -o "out.$format" --region 0,0,32,32 --layer trees --seed 7
done
exits 0 scatter recipe.json -o unreal.csv --space unreal --assets
json diff 1 diff layout.strew out.strew --list 3 -o diff.png --width 256
json build 0 build recipe.json -o all --cell 32 --ignore-cache
exits 0 build recipe.json -o first --cell 32 --shard 0/2
exits 0 build recipe.json -o second --cell 32 --shard 1/2
json merge 0 merge first second -o joined
exits 0 diff all joined
json check 1 check recipe.json --instance-budget 1 --budget-cell 32 --list 1
json explain 0 explain recipe.json --at 10,30 --nearest 2
json init 0 init hills.pgm --size 64 --height-range 0,14 -o start/recipe.json
json preview 0 preview recipe.json -o map.png --width 256 --density trees

cp recipe.edits.jsonl before.jsonl
json select 0 select recipe.json --layer rocks --region 0,0,32,32
json paint 0 paint recipe.json --layer grass --at 50,30 --radius 9 --coverage 4
json erase 0 erase recipe.json --layer grass --at 50,30 --radius 5 --dry-run
json reapply 0 reapply recipe.json --layer rocks --at 50,30 --radius 20 --set tilt=0
strew select recipe.json --layer rocks --nearest 50,50 | json edit 0 edit recipe.json --layer rocks --pin
json lock 0 lock recipe.json --region 40,0,64,20
json unlock 0 unlock recipe.json --region 40,0,64,20
for _ in 1 2 3 4 5; do
  json undo 0 undo recipe.json
done
cmp before.jsonl recipe.edits.jsonl >&2

exits 0 bake brush --shape wake --size 16 --bits 16 -o brush.png
exits 0 bake light brush.png --light 1,-1 --color 1,0.5,0.5 -o lit.png
json bake-density 0 bake density recipe.json --layer trees --pixels 17,17 -o density.png
json bake-mask 0 bake mask recipe.json --field damp --pixels 17 -o damp.png
json bake-direction 0 bake direction recipe.json --wind 1,0 --resolution 17 -o wind.png
json bake-trails 0 bake trails trails.json --flipbook 2,2 -o trails.png
json bake-wind 0 bake wind slab.gltf -o wind.glb --preset crysis --uv 1 --unit-scale 0.5
json bake-rig 0 bake rig slab.gltf -o rig.glb --max-bones 4 --max-chain 2 --damping-ratio 1
