# A tag such as v0.1.0 publishes the binaries. A run that is started by hand only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUST_VERSION: "1.100"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/tfuplift
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # Alpine's own compiler builds the C code of the allocator and of TLS for musl.
      - name: Build a static binary
        if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source "rust:$RUST_VERSION-alpine" \
            sh -c "apk add --no-cache build-base linux-headers && cargo build --release --locked --target $TARGET"
          file "$BINARY" | grep -E 'statically linked|static-pie linked'

      - name: Build for macOS
        if: runner.os == 'macOS'
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal
          cargo "+$RUST_VERSION" build --release --locked --target "$TARGET"

      - name: Check that it runs and has the tag's version
        run: |
          version=$("$BINARY" --version)
          if [ "$GITHUB_REF_TYPE" = tag ] && [ "$version" != "tfuplift ${GITHUB_REF_NAME#v}" ]; then
            echo "The tag is $GITHUB_REF_NAME, but the binary says: $version"
            exit 1
          fi

      - name: Pack
        run: |
          mkdir package
          cp "$BINARY" LICENSE README.md package
          tar -czf "tfuplift-$TARGET.tar.gz" -C package tfuplift LICENSE README.md

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: tfuplift-*.tar.gz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true

      - name: Publish the archives and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tfuplift-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tfuplift-*.tar.gz SHA256SUMS
