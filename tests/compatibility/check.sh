#!/usr/bin/env bash
# check.sh RELEASE TEST BIN_FOLDER: runs one test of a release in a copy of its stored files.
set -euo pipefail
export LC_ALL=C
release=$(cd "$(dirname "$0")/$1" && pwd)
bin=$(cd "$3" && pwd)
programs=$bin/strew_compatibility_$1
PATH=$bin:$PATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export STREW_CACHE=$work/cache

in_a_copy() {
  cd "$(mktemp -d "$work/XXXXXX")"
  cp -R "$release/files/." .
}

# refused FILE KIND ARGUMENT...: strew must fail, and name the file, its kind and its version.
refused() {
  local said
  if said=$(strew "${@:3}" 2>&1) ||
    [[ $said != *"$1"*"version 99 $2"*"newer Strew"* ]]; then
    echo "strew ${*:3} did not refuse $1 by name: $said" >&2
    exit 1
  fi
}

# Sets the first version in a text file to 99.
make_newer() {
  local key='"(version|strew_world)": ?'
  sed -E "1,/${key}[0-9]/s/($key)[0-9]+/\199/" "$1" >"$work/newer"
  cp "$work/newer" "$1"
}

case $2 in
  Results)
    in_a_copy
    strew scatter recipe.json -o today.csv
    columns=$(awk -F, '{ print NF; exit }' expected/instances.csv)
    cut -d, -f"1-$columns" today.csv | sort | diff expected/instances.csv -
    ;;
  Newer)
    in_a_copy
    make_newer recipe.edits.jsonl
    refused recipe.edits.jsonl:1 edit scatter recipe.json -o out.csv
    make_newer recipe.json
    refused recipe.json recipe scatter recipe.json -o out.csv
    make_newer world/manifest.json
    refused manifest.json world inspect world
    printf '\143' | dd of=layout.strew bs=1 seek=8 conv=notrunc 2>/dev/null
    refused layout.strew layout inspect layout.strew
    if [ "$1" = 1.0 ]; then # No later release has changed these.
      make_newer trails.json
      refused trails.json "trails file" bake trails trails.json --time 3 -o out.png
      make_newer layout.gltf
      refused layout.gltf layout inspect layout.gltf
    fi
    ;;
  Cli)
    in_a_copy
    bash "$release/client.sh" | sort -u >names.txt
    if comm -23 expected/names.txt names.txt | grep .; then
      echo "These flags and keys are gone." >&2
      exit 1
    fi
    ;;
  C)
    in_a_copy
    "${programs}_client_today"
    ;;
  CAbi)
    in_a_copy
    "${programs}_client_stored"
    ;;
  Cpp)
    in_a_copy
    "${programs}_client_cpp"
    ;;
  *) echo "There is no test $2." >&2 && exit 2 ;;
esac
