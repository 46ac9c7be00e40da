#!/bin/bash
# Plays fast 9x9 games under each kind of clock, with 100 ms of lag and one core kept busy, and fails on any
# loss but by count or resignation. It measures real time, so CI does not run it.
# Usage: clocks.sh KALPA [GAMES_FOR_EACH_CLOCK]
set -euo pipefail
kalpa=$1
games=${2:-25}
folder=$(mktemp -d)
while :; do :; done &
busy=$!
trap 'kill $busy' EXIT

engine=$(printf %q "$kalpa")
for clock in 'absolute 11' 'canadian 0.5 1 5' 'byoyomi 0.5 0.28 1' 'fischer 1 0.15'; do
    "$kalpa" match --first "$engine" --second "$engine" --rules 'chinese board=9' --games "$games" \
        --clock "$clock" --lag 100 --out "$folder/${clock%% *}" --quiet |
        grep -E '^(clock|games|seconds|  on time|  by (crash|illegal|refusing))'
done

if grep -H '"exit":' "$folder"/*/results.jsonl | grep -v '"exit":"resignation"'; then
    exit 1
fi
rm -r "$folder"
echo "no loss on time, no illegal move and no crash"
