name: ClusterFuzzLite

on:
  pull_request:
  schedule:
    - cron: "47 3 * * *"
  workflow_dispatch:

permissions:
  actions: read
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        mode: ${{ fromJSON(github.event_name == 'pull_request' && '["code-change"]' || '["batch", "prune"]') }}
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
          allowed-broken-targets-percentage: 0
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: rust
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
          mode: ${{ matrix.mode }}
          fuzz-seconds: ${{ matrix.mode == 'batch' && 3600 || 600 }}
          # Without these, a hang or a crash that does not recur leaves the job green.
          report-timeouts: true
          report-unreproducible-crashes: true
