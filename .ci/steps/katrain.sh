# KaTrain's own classes, network and config, with kalpa in place of KataGo. It needs Python 3.11 to 3.13.
"$TOOLS/katrain/bin/pip" show --quiet katrain 2>/dev/null ||
    { python3 -m venv "$TOOLS/katrain" && "$TOOLS/katrain/bin/pip" install --quiet katrain==1.20.0; } ||
    skip "cannot install KaTrain"
"$TOOLS/katrain/bin/python" tests/clients/drive_katrain.py "$KALPA"
