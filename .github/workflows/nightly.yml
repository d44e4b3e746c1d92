# The logic is in scripts/nightly; docs/comparing.md describes it.
name: nightly

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make the head the last good commit and the reference, without comparing
        type: boolean
        default: false

permissions: {}

concurrency:
  group: nightly

env:
  ACCEPT: ${{ inputs.accept && '--accept' || '' }}

jobs:
  cpu:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install the dependencies
        run: bash -c 'source scripts/lib.sh && install_missing "${run_packages[@]}"'
      - name: Measure
        # A hosted runner has no meter, so MB/J needs the repository variable SPATTER_CPU_TDP.
        env:
          TDP: ${{ vars.SPATTER_CPU_TDP }}
        run: |
          scripts/nightly measure ${ACCEPT:+"$ACCEPT"} --budget=3000 night -- \
            --sweep=quick --backend=openmp ${TDP:+"--tdp=$TDP"}
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('night/summary.md') != '' }}
        run: cat night/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: nightly-cpu
          path: night

  # Set the repository variable SPATTER_GPU_RUNNER to the label of a runner that has a GPU, CUDA
  # and the packages that scripts/lib.sh lists.
  gpu:
    if: vars.SPATTER_GPU_RUNNER != ''
    runs-on: ${{ vars.SPATTER_GPU_RUNNER }}
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Measure
        run: |
          scripts/nightly measure ${ACCEPT:+"$ACCEPT"} --machine=gpu --cmake=-DSPATTER_CUDA=ON \
            --budget=3000 night -- --sweep=quick --backend=cuda
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('night/summary.md') != '' }}
        run: cat night/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: nightly-gpu
          path: night

  # The only job that may write, and it builds nothing. A run by hand on another branch must not
  # move the last good commit.
  publish:
    needs: [cpu, gpu]
    if: >-
      !cancelled() &&
      (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          pattern: nightly-*
          path: night
          merge-multiple: true
      - name: Extend the data branch
        if: hashFiles('night/data/**') != ''
        run: scripts/nightly publish night
