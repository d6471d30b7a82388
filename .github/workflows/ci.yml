name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    # The tests load the extension by a flag that only Chromium still takes, and Ubuntu's is a Snap.
    runs-on: ubuntu-24.04
    container:
      image: rust:1.96-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  # Built once, so that every system's binary carries the same extension.
  extension:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.96.0 --profile minimal --target wasm32-unknown-unknown && rustup default 1.96.0
      - run: '"$(scripts/build)" unpack extension'
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: extension

  build:
    needs: extension
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin, suite: true }
          - { platform: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: win32-x64, runner: windows-2022, target: x86_64-pc-windows-msvc, suite: true, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TABROOST_BIN: ${{ github.workspace }}/target/${{ matrix.target }}/release/tabroost${{ matrix.suffix }}
      TABROOST_EXTENSION: ${{ github.workspace }}/extension
      # A clean Windows has no C runtime of Microsoft's compiler.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
      CAN_NOTARISE: ${{ secrets.APPLE_CERTIFICATE != '' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: extension
          path: extension
      - run: rustup toolchain install 1.96.0 --profile minimal --target ${{ matrix.target }} && rustup default 1.96.0
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo build --locked --release --package tabroost --target ${{ matrix.target }}
      - name: Run the test suite in the runner's Chrome
        if: matrix.suite
        run: scripts/test portable
      - name: Sign and notarise
        if: runner.os == 'macOS' && env.CAN_NOTARISE == 'true' && startsWith(github.ref, 'refs/tags/v')
        env:
          CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
        run: |
          cd "$RUNNER_TEMP"
          base64 --decode <<<"$CERTIFICATE" >signing.p12
          security create-keychain -p '' signing.keychain
          security list-keychains -d user -s signing.keychain
          security import signing.p12 -k signing.keychain -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k '' signing.keychain >/dev/null
          codesign --force --options runtime --timestamp --sign 'Developer ID Application' "$TABROOST_BIN"
          ditto -c -k "$TABROOST_BIN" tabroost.zip
          xcrun notarytool submit tabroost.zip --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM" \
            --wait | tee notarised.txt
          grep -q 'status: Accepted' notarised.txt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.TABROOST_BIN }}
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      # npm trusts this workflow by its identity, so no token is stored.
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          # Its npm is new enough for trusted publishing.
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: '*-*'
          path: binaries
      - name: Package
        run: |
          binaries=()
          for binary in binaries/*/*; do binaries+=("$(basename "$(dirname "$binary")")=$binary"); done
          scripts/package --out dist "${binaries[@]}"
          test -f "dist/tabroost-${GITHUB_REF_NAME#v}.tgz"
      - name: Check the registry's entry against its schema
        run: |
          curl --fail --silent --output schema.json "$(jq -r '."$schema"' dist/server.json)"
          pipx run check-jsonschema --schemafile schema.json dist/server.json
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - if: vars.PUBLISH_TO_NPM == 'true'
        run: npm publish ./dist/tabroost-*.tgz
