# The rules, over GTP: test vectors, random games against a reference implementation, and real records.
[ -d "$SHARED/tools" ] || skip "the rules checks are not beside this checkout"
engine="$(printf %q "$KALPA") --threads 1"
python3 "$SHARED/tools/check_cases.py" "$engine"
python3 "$SHARED/tools/check_random.py" "$engine" --variant go --games 300
python3 "$SHARED/tools/check_random.py" "$engine" --games 3
python3 "$SHARED/tools/check_records.py" "$engine"
