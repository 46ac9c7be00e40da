# A network's outputs against the real KataGo's, in fp32 and on the default kernels, and the analysis protocol's replies.
conda_env katago 'katago=1.16.4=cpu*'
model=$(find "$TOOLS/katago" -name 'g170-b6c96-*.bin.gz' | head -n 1)
[ -n "$model" ] || skip "KataGo's package holds no small network"
python3 -m tools.compare.network --kalpa "$KALPA" --katago "$TOOLS/katago/bin/katago" --model "$model" \
    outputs --positions 100 --per-game 10
python3 -m tools.compare.analysis --kalpa "$KALPA" --katago "$TOOLS/katago/bin/katago" --model "$model"
