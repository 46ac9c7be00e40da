# The training pipeline: lint, types, and a tiny run from records to a network that the engine loads.
conda_env torch python=3.12 pytorch-cpu numpy mypy ruff
cd training
"$TOOLS/torch/bin/ruff" check .
"$TOOLS/torch/bin/mypy" --cache-dir "$TOOLS/torch/mypy-cache" --exclude '^test_' .
KALPA=$KALPA "$TOOLS/torch/bin/python" -m unittest
