name: Check and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs on the glibc that it was built on or a later one, so the runner is the oldest that is kept up.
          - os: ubuntu-24.04
            program: dist/grainscope/grainscope
          - os: windows-2025
            program: dist/grainscope/grainscope.exe
          - os: macos-15
            program: dist/grainscope/Grainscope.app/Contents/MacOS/grainscope
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/constraints.txt

      - name: Install Qt's libraries and the tests' oracles
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python packaging/run.py debian-packages | xargs sudo apt-get install --yes --no-install-recommends
      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Run the tests
        if: runner.os != 'Linux'
        run: python packaging/run.py test

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build the bundle
        run: python packaging/run.py bundle
      - name: Check the bundle
        run: |
          ${{ matrix.program }} selftest | tee dist/validation-record.txt
          ${{ matrix.program }} demo --out build/demo --no-window
      - name: Check the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = Start-Process (Get-Item dist/grainscope-*-setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          & "$env:LOCALAPPDATA\Programs\Grainscope\grainscope.exe" selftest
          exit $LASTEXITCODE
      - uses: actions/upload-artifact@v7
        with:
          name: grainscope-${{ runner.os }}
          path: |
            dist/grainscope-*
            dist/validation-record.txt
