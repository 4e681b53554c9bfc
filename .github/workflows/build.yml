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
    name: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # Each archive is built on the oldest system that is tested.
        include:
          - { runner: ubuntu-24.04, archive: true }
          - { runner: ubuntu-24.04-arm, archive: true }
          - { runner: windows-2025, archive: true }
          # The only image with the Notepad and Calculator of Windows 11. Its first-run screens may cover the
          # desktop (https://github.com/actions/runner-images/issues/14264), so its failure stops no release.
          - { runner: windows-11-arm, optional: true }
          - { runner: macos-15, archive: true }
          - { runner: macos-15-intel, archive: true }
          - { runner: macos-26 }
          - { runner: macos-26-intel }
    runs-on: ${{ matrix.runner }}
    continue-on-error: ${{ matrix.optional == true }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line ends of the checkout
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno install --frozen
      - name: Run the unit tests before any system package is installed
        if: runner.os == 'Linux'
        run: deno task test:unit
      - id: compile
        run: deno task compile
      - if: matrix.archive
        run: deno task package
      - if: matrix.archive
        uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: dist/release/*

      - name: Install the desktop
        if: runner.os == 'Linux'
        run: |
          source scripts/setup
          need_packages "${demo_packages[@]}"
          need_test_packages test/system/contracts.test.ts
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os != 'Linux'
        run: python -m pip install PyQt6
      # The images grant Accessibility and Screen Recording to these clients, but not Input Monitoring.
      - name: Grant Input Monitoring
        if: runner.os == 'macOS'
        run: |
          for client in /opt/hca/hosted-compute-agent /usr/local/opt/runner/provisioner/provisioner /bin/bash; do
            sudo sqlite3 "/Library/Application Support/com.apple.TCC/TCC.db" "
              INSERT OR REPLACE INTO access (service, client, client_type, auth_value, auth_reason, auth_version)
              VALUES ('kTCCServiceListenEvent', '$client', 1, 2, 4, 1)"
          done
          # The service reads its database anew when launchd starts it again.
          sudo killall tccd || true

      # Each check runs although another has failed. The self-test is first, while the desktop is untouched.
      - name: Work the system's own calculator and editor
        if: ${{ !cancelled() && steps.compile.outcome == 'success' }}
        env:
          FLAGS: ${{ runner.os == 'Linux' && '--virtual' || '' }}
        run: |
          dist/agent doctor --self-test --timeout=60000 ${FLAGS:+"$FLAGS"} 2>&1 | tee self-test.txt
          # A skipped step leaves the exit status at 0.
          if grep '^skip' self-test.txt; then exit 1; fi
      - if: ${{ !cancelled() && steps.compile.outcome == 'success' }}
        uses: actions/upload-artifact@v4
        with:
          name: self-test-${{ matrix.runner }}
          path: self-test.txt
      - name: Hold the driver to its contracts, with a Qt form
        if: ${{ !cancelled() }}
        env:
          TEST_REAL_DESKTOP: "1"
        run: deno test -A --no-check test/system/contracts.test.ts
      # The test loads the form as a library too, and MinGW builds for x64 only.
      - name: Hold the driver to its contracts, with classic controls
        if: ${{ !cancelled() && runner.os == 'Windows' && runner.arch == 'X64' }}
        env:
          AGENT_TEST_FORM: ${{ runner.temp }}\classic
        run: |
          flags=(-std=gnu17 -municode -mwindows -lcomctl32)
          gcc -o "$AGENT_TEST_FORM.exe" test/fixtures/windows/classic.c "${flags[@]}"
          gcc -o "$AGENT_TEST_FORM.dll" test/fixtures/windows/classic.c "${flags[@]}" -shared
          deno test -A --no-check test/windows/classic.wine.ts
      - name: Test what needs no desktop
        if: ${{ !cancelled() }}
        run: deno test -A --no-check test/{keys,target,snapshot,ocr,template,view,windows-host}.test.ts

  release:
    if: github.ref_type == 'tag'
    needs: [suite, system]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - run: |
          cat ./*.sha256 >SHA256SUMS
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*.tar.gz ./*.zip SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
