# Sync, undo, handicap, streaming analysis and a whole game against GNU Go, through Sabaki's GTP layer.
[ -x /usr/games/gnugo ] || apt_install gnugo
command -v npm > /dev/null || apt_install nodejs npm
[ -d "$TOOLS/sabaki/node_modules/@sabaki/gtp" ] ||
    npm install --prefix "$TOOLS/sabaki" --no-audit --no-fund @sabaki/gtp@3.0.0 ||
    skip "cannot install @sabaki/gtp"
NODE_PATH="$TOOLS/sabaki/node_modules" node tests/clients/sabaki.js "$KALPA" /usr/games/gnugo
