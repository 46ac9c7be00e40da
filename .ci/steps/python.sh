# Lints all Python, and type-checks the tools. The trainer's types are checked where PyTorch is installed.
[ -x "$TOOLS/lint/bin/mypy" ] ||
    { python3 -m venv "$TOOLS/lint" && "$TOOLS/lint/bin/pip" install --quiet ruff==0.14.0 mypy==1.18.2; } ||
    skip "cannot install ruff and mypy"
"$TOOLS/lint/bin/ruff" check --no-cache .
"$TOOLS/lint/bin/mypy" --strict --explicit-package-bases --cache-dir "$TOOLS/lint/cache" tools
