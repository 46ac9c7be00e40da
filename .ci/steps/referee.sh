# A script and a short match with an engine that knows none of our extensions.
[ -x /usr/games/gnugo ] || apt_install gnugo
gnugo='/usr/games/gnugo --mode gtp --level 1 --chinese-rules --positional-superko --seed 1'
"$KALPA" regress gtp-scripts/go/standard.tst --engine "$gnugo"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$KALPA" match --first "$gnugo" --second random --rules 'chinese board=5' --games 2 \
    --clock 'canadian 600 60 10' --out "$folder"
# Both games were played, and only a forfeit has a cause.
[ "$(grep -c '"result"' "$folder/results.jsonl")" = 2 ]
[ "$(grep -c '"cause"' "$folder/results.jsonl")" = 0 ]

for style in fixed free; do
    "$KALPA" match --first "$gnugo" --second "$gnugo" --rules 'chinese board=7 komi=0.5' --games 1 \
        --handicap 3 --handicap-style "$style" --out "$folder/$style"
    grep -q 'HA\[3\]' "$folder/$style/game-0001.sgf"
    [ "$(grep -c '"cause"' "$folder/$style/results.jsonl")" = 0 ]
done
