name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - scripts/test sanitize
          - scripts/test minimal
          - scripts/emulate aarch64
          - scripts/emulate x86
          - >-
            scripts/wheel && python3 -m venv /tmp/v && /tmp/v/bin/pip install dist/*.whl &&
            /tmp/v/bin/python -c 'import spatter_bench; print(spatter_bench.run(range(999)))' &&
            PATH=/tmp/v/bin:$PATH && gcc -O2 -g examples/programs/particles.c -o usual &&
            spatter_trace build gcc -O2 examples/programs/particles.c -o traced &&
            spatter_trace run --native=./usual -- ./traced
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ${{ matrix.command }}

  # The runners have no GPU: this builds the CUDA backend, reads its PTX, and runs it on the
  # stand-in runtime.
  cuda:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: scripts/test

  conda:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-file: environment.yml
      - run: scripts/test
        shell: bash -el {0}
