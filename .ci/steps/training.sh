# The training job: types, PyTorch's outputs against the engine's, and the whole job at a tiny size with a generated teacher.
conda_env torch python=3.12 pytorch-cpu numpy mypy ruff
cd training
"$TOOLS/torch/bin/ruff" check .
"$TOOLS/torch/bin/mypy" --cache-dir "$TOOLS/torch/mypy-cache" --exclude '^test_' .
# KaTrain's transformer is compared too, once that step has installed it.
TEACHERS=$(find "$TOOLS/katrain" -name b10c384h6nbttflrs.bin.gz -print -quit 2>/dev/null || true) \
    KALPA=$KALPA "$TOOLS/torch/bin/python" -m unittest
