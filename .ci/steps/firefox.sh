# shellcheck shell=bash
# The browser board's tests, in Firefox.
[ -n "${BY_NAME:-}" ] || skip "for its time; run it with .ci/run firefox"
command -v npm >/dev/null || skip "the browser checks need Node.js"
cd tests/web
[ -d node_modules ] || one_at_a_time npm ci --silent --no-audit --no-fund || skip "the packages cannot be installed"
command -v "${FIREFOX:-firefox}" >/dev/null || apt_install firefox-esr
ENGINE=firefox npm test --silent
