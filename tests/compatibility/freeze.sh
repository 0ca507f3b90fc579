#!/usr/bin/env bash
# freeze.sh RELEASE BIN_FOLDER: writes a release's generated files and its checksums.
# Run it once, just before that release.
set -euo pipefail
export LC_ALL=C
PATH=$(cd "$2" && pwd):$PATH
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$root/tests/compatibility/$1"
release=$PWD
if [ -e SHA256SUMS ]; then
  echo "$1 is frozen. If it has not been released, remove $release/SHA256SUMS first." >&2
  exit 1
fi

# The C header, and a program that prints where its members lie and what its constants are.
mkdir -p include/strew
cp "$root/include/strew/strew.h" include/strew/
{
  cat <<'TEXT'
/* Written by freeze.sh. Prints the place of each member, and the value of each constant. */
#include <stdio.h>
#include <strew/strew.h>

#define M(type, name) {#type "." #name, offsetof(type, name), sizeof(((type*)0)->name)},
#define V(name) {#name, name, 0},

static const struct {
  const char* name;
  size_t place, bytes;
} kFacts[] = {
TEXT
  perl -0ne 's{/\*.*?\*/}{}gs;
    while (/struct (\w+) \{(.*?)\}/gs) {
      my ($type, $body) = ($1, $2);
      $body =~ s/\(\*(\w+)\)\(.*?\)/$1/g;
      print "M($type, $1)\n" while $body =~ /(\w+)(?:\[\d+\])?[,;]/g;
    }
    for my $body (/enum \{(.*?)\}/gs) { print "V($_)\n" for $body =~ /STREW_\w+/g; }
  ' include/strew/strew.h
  cat <<'TEXT'
};

int main(void) {
  for (size_t i = 0; i < sizeof kFacts / sizeof kFacts[0]; ++i) {
    printf("%s %zu %zu\n", kFacts[i].name, kFacts[i].place, kFacts[i].bytes);
  }
  return 0;
}
TEXT
} | sed '1a/* clang-format off */' >abi.c
grep -oE '\bstrew_\w+\(' include/strew/strew.h | sort -u | while read -r function; do
  grep -qF "$function" client.c || { echo "client.c never calls $function)" >&2 && exit 1; }
done

cd files
rm -rf world expected
mkdir expected
[ -e direction.png ] || strew bake brush --shape swirl --size 8 -o direction.png
: >recipe.edits.jsonl
ids() { strew select recipe.json --layer "$1" --nearest "$2"; }
strew paint recipe.json --layer grass --path 24,8 40,10 --radius 4 --coverage 3 --ignore-rules
strew paint recipe.json --layer ferns --at 10,10 --radius 8 --coverage 6 --stamp forest.pgm \
  --stamp-angle 30 --surface terrain
strew erase recipe.json --layer trees --asset pine --at 12,8,20 --radius 12 --falloff 3 \
  --pressure 0.9
strew reapply recipe.json --layer trees --at 20,55 --radius 14 --set 'scale=[2,3]' \
  --density-adjust 1.5
ids rocks 8,8 | strew edit recipe.json --layer rocks --move 1,0.5,2 --rotate 40 --scale 1.5
ids ferns 40,20 | strew edit recipe.json --layer ferns --duplicate --move 3,0,0 --snap
ids trees 50,30 | strew edit recipe.json --layer trees --delete
strew edit recipe.json --layer trees --add --at 30,30 --asset pine
strew edit recipe.json --layer logs --asset log --replace-with builtin:bush
strew edit recipe.json --layer trees --remove-asset birch
strew lock recipe.json --region 0,48,32,64 --layer trees --layer flowers
strew unlock recipe.json --region 16,48,32,64

strew scatter recipe.json -o layout.strew
strew scatter recipe.json -o layout.gltf --layer lichen --ids
strew build recipe.json -o world --cell 48 --format strew
rm -r world/.cache
strew bake trails trails.json --time 3 --bits 16 -o expected/trails.png
strew scatter recipe.json -o today.csv
cut -d, -f1-13 today.csv | sort >expected/instances.csv
rm today.csv

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R . "$work"
(cd "$work" && bash "$release/client.sh") | sort -u >expected/names.txt

cd "$release"
find . -type f | sort | xargs cmake -E sha256sum >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" .
