# The faults that were reported in play under the variants, with several seeds.
[ -d "$SHARED/cases/reported/variants" ] || skip "the reported cases are not beside this checkout"
for seed in 1 2 3 4 5; do
    "$KALPA" regress "$SHARED/cases/reported/variants" --engine "$(printf %q "$KALPA") --seed $seed"
done
