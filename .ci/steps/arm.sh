# The kernels for 64-bit ARM against the portable ones, under qemu. They are built alone, since all of kalpa takes minutes.
[ "$(uname -m)" = x86_64 ] || skip "on this processor, cargo-test has tested the kernels"
target=aarch64-unknown-linux-gnu
apt_install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
    conda_env rust-arm rust=1.94 rust-std-$target=1.94
    export RUSTC="$TOOLS/rust-arm/bin/rustc" CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
fi
crate="$TOOLS/arm"
mkdir -p "$crate/src"
cp Cargo.lock "$crate"
cat >"$crate/Cargo.toml" <<END
package = { name = "kernels", edition = "2024" }
dependencies = { bytemuck = "1", libm = "0.2", thiserror = "2" }
profile.dev = { opt-level = 1, debug = false, build-override.opt-level = 0 }
END
cat >"$crate/src/lib.rs" <<END
#![allow(dead_code, unused_imports)]
#[path = "$PWD/src/network"]
mod network {
    mod error;
    mod kernels;
}
END
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
cd "$crate"
# The first processor has dot products, and the second has none.
for processor in neoverse-n1:neon-dot cortex-a72:neon; do
    QEMU_CPU=${processor%:*} KALPA_FASTEST_KERNELS=${processor#*:} cargo test --lib --quiet --target $target -- --include-ignored
done
