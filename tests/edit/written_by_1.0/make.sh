#!/bin/sh
# Made the log, the layout and the world beside it. Run it here with release 1.0's program.
set -eu
strew=$1
edit() {
  layer=$1
  at=$2
  shift 2
  "$strew" select wood.json --layer "$layer" --nearest "$at" |
    "$strew" edit wood.json --layer "$layer" "$@"
}
rm -rf wood.edits.jsonl world
"$strew" erase wood.json --layer oaks --at 36,36 --radius 9 --falloff 2
"$strew" paint wood.json --layer oaks --path 30,30 40,30 --radius 3
"$strew" reapply wood.json --layer rocks --at 10,10 --radius 9 --set y_offset=0.5
edit oaks 30,10 --move 2,0,1 --rotate 30
edit rocks 10,36 --move 0,2,0
edit logs 40,20 --pin
edit firs 24,24 --delete
"$strew" edit wood.json --layer firs --add --at 44,4
"$strew" edit wood.json --layer oaks --asset decal --replace-with builtin:rock
"$strew" lock wood.json --region 0,0,20,26
"$strew" unlock wood.json --region 0,22,20,26 --layer firs
"$strew" scatter wood.json -o wood.csv
"$strew" build wood.json -o world --cell 32
rm -rf world/.cache
