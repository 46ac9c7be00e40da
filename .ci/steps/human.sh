# A generated human network's outputs against the real KataGo's, for ten profiles.
conda_env katago 'katago=1.16.4=cpu*'
KALPA_KATAGO="$TOOLS/katago/bin/katago" cargo test --locked --test integration human_outputs_agree -- --ignored --nocapture
