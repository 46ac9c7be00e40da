# `kalpa networks install` over TLS, from a server on loopback: refused until its certificate is trusted.
command -v openssl >/dev/null || skip "openssl is needed"
cd "$(mktemp -d "$scratch/https.XXXX")"
cp "$OLDPWD/tests/data/random-human.bin" .
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE 2>/dev/null
openssl s_server -WWW -accept 127.0.0.1:0 -key key.pem -cert cert.pem >server.log 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until address=$(grep -o '127.0.0.1:[0-9]*' server.log); do kill -0 "$server"; sleep 0.1; done

unset all_proxy ALL_PROXY https_proxy HTTPS_PROXY http_proxy HTTP_PROXY
export KALPA_HOME="$PWD/home"
install=("$KALPA" networks install "https://$address/random-human.bin")
if "${install[@]}" 2>refusal.log; then exit 1; fi
grep certificate refusal.log
SSL_CERT_FILE=cert.pem "${install[@]}"
cmp random-human.bin home/networks/random-human.bin
