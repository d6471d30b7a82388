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

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-22.04, browser: true }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-arm64, runner: macos-15, browser: true }
          - { platform: darwin-x64, runner: macos-15-intel, browser: true }
          - { platform: win32-x64, runner: windows-2022, browser: true, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      BINARY: target/release/tabroost${{ matrix.suffix }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.96.0 --profile minimal --target wasm32-unknown-unknown && rustup default 1.96.0
      - run: cargo test --locked --package tabroost --package tabroost-bridge
      - run: cargo build --locked --release --package tabroost
      - name: Read a page in the runner's Chrome
        if: matrix.browser
        run: |
          node -e "require('http').createServer((_, reply) => reply.end('<!doctype html><h1>Lamps</h1>')).listen(8123, '127.0.0.1')" &
          trap 'kill $!' EXIT
          "$BINARY" call --launch --headless browser_navigate '{"url": "http://127.0.0.1:8123/"}' > page.txt
          grep 'heading "Lamps"' page.txt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          path: binaries
      - name: Package
        run: |
          binaries=()
          for binary in binaries/*/*; do binaries+=("$(basename "$(dirname "$binary")")=$binary"); done
          scripts/package --out dist "${binaries[@]}"
          test -f "dist/tabroost-${GITHUB_REF_NAME#v}.tgz"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish to npm
        if: env.HAS_NPM_TOKEN == 'true'
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./dist/tabroost-*.tgz
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
