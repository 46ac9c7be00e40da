# shellcheck shell=bash
# The browser board: types, lint and format, then the page in real Chromium and Firefox.
command -v npm >/dev/null || skip "the browser checks need Node.js"
cd tests/web
npm ci --silent --no-audit --no-fund || skip "the browser checks' packages cannot be installed"
npm run --silent check
command -v "${CHROMIUM:-chromium}" >/dev/null || apt_install chromium
npm test --silent
command -v "${FIREFOX:-firefox}" >/dev/null || apt_install firefox-esr
echo "SKIPPED in Firefox, for their time: every game of the gallery, and the awkward records"
BRIEF=1 ENGINE=firefox npm test --silent
