# shellcheck shell=bash
# The browser board: types, lint and format, then the page in real Chromium.
command -v npm >/dev/null || skip "the browser checks need Node.js"
cd tests/web
one_at_a_time npm ci --silent --no-audit --no-fund || skip "the browser checks' packages cannot be installed"
npm run --silent check
command -v "${CHROMIUM:-chromium}" >/dev/null || apt_install chromium
npm test --silent
