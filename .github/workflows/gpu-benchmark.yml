# Benchmarks two commits on one GPU, and fails if a kernel has become slower.
# Only by hand, since it builds and runs those commits on a machine of your own.
name: GPU benchmark

on:
  workflow_dispatch:
    inputs:
      old:
        description: The commit to compare with
        default: main
        required: true
      new:
        description: The commit to judge; empty for the branch that this runs on
        default: ""

permissions:
  contents: read

concurrency: gpu

jobs:
  compare:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ inputs.old }}
          path: old
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: ${{ inputs.new }}
          path: new
          persist-credentials: false
      - name: Build both, and prove the new one
        run: |
          old/tools/run --version
          new/tools/run selftest --backend cuda
      - name: Measure
        run: |
          export XDG_CACHE_HOME="$RUNNER_TEMP/cache"
          old/tools/run bench --backend cuda --json old.json
          new/tools/run bench --backend cuda --json new.json --html new.html
      - name: Compare
        run: new/build/hatviz compare old.json new.json --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: benchmarks
          path: |
            old.json
            new.json
            new.html
