# Real records, each damaged by one character many times over, and the records that were reported as misread.
[ -d "$SHARED/data/games" ] || skip "the real records are not beside this checkout"
KALPA_RECORDS="$SHARED/data" cargo test --locked --lib no_damage_to_a_real_record -- --ignored --nocapture
"$KALPA" regress "$SHARED/cases/reported/records" --engine "$(printf %q "$KALPA") --threads 1 --seed 1"
