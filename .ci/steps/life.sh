# Life statuses, Nil and the dead stones of the classic shapes, over GTP.
[ -d "$SHARED/tools" ] || skip "the life checks are not beside this checkout"
engine="$(printf %q "$KALPA") --threads 1"
python3 "$SHARED/tools/check_life.py" "$engine"
dead=$(python3 "$SHARED/tools/score_dead.py" "$engine" "$SHARED/data/dead_classic.jsonl" -v)
echo "$dead"
[ "${dead##*$'\n'}" = 1.0000 ]
