# The README's `cargo install --git`, from a repository that holds this checkout's files.
git rev-parse --git-dir >/dev/null 2>&1 || skip "this is no git checkout"
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
mkdir -p "$place/source" "$place/target/debug/deps"
git ls-files -z | tar --null -T - -cf - | tar -C "$place/source" -xf -
git -C "$place/source" init -q
git -C "$place/source" add -A
git -C "$place/source" -c user.name=ci -c user.email= commit -q -m "The files under test"

# To be quick, it starts from a copy of the libraries that are built already, and optimises nothing more.
cp -a target/debug/{.fingerprint,build} "$place/target/debug"
find target/debug/deps -name '*.*' ! -name '*kalpa*' ! -name '*.o' -exec cp -a -t "$place/target/debug/deps" {} +
command=$(grep -x ' *cargo install .*--git ADDRESS' README.md)
CARGO_INSTALL_ROOT="$place" CARGO_TARGET_DIR="$place/target" CARGO_INCREMENTAL=0 \
    ${command/ADDRESS/file://$place/source} --debug --config profile.dev.package.kalpa.opt-level=0
[ "$(ls "$place/bin")" = kalpa ]
[ "$(echo name | "$place/bin/kalpa")" = "= kalpa" ]
