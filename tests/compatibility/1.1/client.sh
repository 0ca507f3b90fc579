#!/usr/bin/env bash
# A user's script for what 1.1 added, run in a copy of files/. It fails on a wrong exit status, and
# prints the names of each command's flags and of the keys in its JSON.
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

options_of() { grep -E '^ *"(cell_size|compressed|bare_cells|seed|log|first)":' "$1/manifest.json"; }

# json LABEL STATUS ARGUMENT...
json() {
  exits "${@:2}" --json
  keys_in "$1" said.txt
}

for command in attach build check demo edit init inspect manual merge obstacles preview rename \
  scatter schema settle view "bake "{brush,ground,impostor,light,lods,rig,trails,wind}; do
  read -ra words <<<"$command"
  exits 0 "${words[@]}" --help
  grep -oE '^ +(-[a-z],)?--[a-z-]+' said.txt | tr -d ' ' | sed "s/^/$command /"
done
exits 0 schema
grep -oE '"[a-z_0-9]+": ?\{' said.txt | tr -d ' {' | sed 's/^/schema /'
exits 0 schema --commands
exits 0 manual --markdown

exits 0 diff layout.strew world
exits 0 diff layout.strew layout.glb

# Stored worlds remember their options, their seed and their log.
for pair in recipe.json:world lawn.json:lawn; do
  cp -R "${pair#*:}" again
  json build 0 build "${pair%:*}" -o again
  exits 0 diff "${pair#*:}" again
  diff <(options_of "${pair#*:}") <(options_of again) >&2
  keys_in manifest again/manifest.json
  rm -r again
done
mv recipe.edits.jsonl aside.txt
exits 2 build recipe.json -o world
exits 0 build recipe.json -o world --drop-edits --no-compress --no-bare-cells
mv aside.txt recipe.edits.jsonl

json inspect-layout 0 inspect layout.strew
json inspect-model 0 inspect reeds.gltf
json inspect-recipe 0 inspect recipe.json
json check 1 check recipe.json --walk --step 40 --view-triangles 1 --view-calls 1
json explain 0 explain recipe.json --at 10,40
json obstacles 0 obstacles recipe.json -o obstacles.csv --agent-height 1.8 --space unreal
[ "$(head -1 obstacles.csv)" = layer,asset,id,x,y,z,radius,height ]
json scatter 0 scatter recipe.json -o out.glb --compress --ids
exits 0 diff layout.strew out.glb

json rename 0 rename recipe.json --layer reeds sedge
exits 0 rename recipe.json --asset thyme basil
sed 's/"damp"/"moist"/' recipe.json >changed.json && mv changed.json recipe.json
exits 3 scatter recipe.json -o out.csv
json settle 0 settle recipe.json
json settle 0 settle recipe.json --carry damp moist
exits 0 edit recipe.json --layer sedge --add --at 30,4 --set 'tint=#80a040'
json attach 0 attach lawn.json box.gltf --kind surface --name plinth

json bake-lods 0 bake lods fir.gltf -o lods.glb --levels 2 --wood bark
json bake-impostor 0 bake impostor fir.gltf -o far.glb --size 256 --frames 4
keys_in impostor far.json
json bake-ground 0 bake ground recipe.json -o ground --pixels 17 --sun 180,45
keys_in ground ground/ground.json
for map in far_color far_normal ground/{canopy,canopy_fir,shadow,litter,color}; do
  [ -s "$map.png" ]
done
json bake-brush 0 bake brush --size 16 -o brush.png
json bake-light 0 bake light brush.png --light 1,-1 -o lit.png
