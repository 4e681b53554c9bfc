# Tests on each real system, and builds its archive there, so that it holds that system's sharp binaries.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-24.04
    # Debian's Chromium is no snap.
    container:
      image: node:20-bookworm
      options: --init
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test

  system:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno install --frozen
      - name: Run the unit tests before any system package is installed
        if: runner.os == 'Linux'
        run: deno task test:unit
      - if: runner.os == 'Linux'
        run: |
          source scripts/setup
          need_packages "${demo_packages[@]}"
      - run: deno task compile
      - run: deno task package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/release/*
      - name: Test what needs no desktop
        run: deno test -A --no-check test/{keys,target,snapshot,ocr,template,view,windows-host}.test.ts
      - name: Work the system's own calculator and editor
        run: dist/agent doctor --self-test ${{ runner.os == 'Linux' && '--virtual' || '' }}

  release:
    if: github.ref_type == 'tag'
    needs: [suite, system]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          cat ./*.sha256 >SHA256SUMS
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*.tar.gz ./*.zip SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
