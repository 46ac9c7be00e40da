# Builds kalpa for Linux, macOS and Windows. A tag such as v0.1.0 also gets a draft release with the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Debian that Rust's images support, so that the binary runs on an old C library.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, container: "rust:1-bookworm" }
          - { os: ubuntu-26.04-arm, target: aarch64-unknown-linux-gnu, container: "rust:1-bookworm" }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-26-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
      PROGRAM: ${{ startsWith(matrix.os, 'windows') && 'kalpa.exe' || 'kalpa' }}
    steps:
      - uses: actions/checkout@v7
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --release --locked --target "$TARGET"
      - name: Run the scripts and play a move
        run: |
          "target/$TARGET/release/$PROGRAM" regress gtp-scripts
          echo 'genmove black' | "target/$TARGET/release/$PROGRAM" --visits 50 | grep '^= [A-T][0-9]'
      - name: Pack
        run: |
          mkdir "kalpa-$TARGET" archives
          cp -r "target/$TARGET/release/$PROGRAM" README.md LICENSE docs "kalpa-$TARGET"
          case "$TARGET" in
            *windows*) 7z a "archives/kalpa-$TARGET.zip" "kalpa-$TARGET" ;;
            *) tar -czf "archives/kalpa-$TARGET.tar.gz" "kalpa-$TARGET" ;;
          esac
      - uses: actions/upload-artifact@v7
        with:
          name: kalpa-${{ matrix.target }}
          path: archives

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum kalpa-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes kalpa-* SHA256SUMS
