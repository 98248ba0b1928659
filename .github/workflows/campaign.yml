name: Campaign

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  campaign:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      TIME: ${{ github.event_name == 'schedule' && 3600 || 300 }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the tools
        run: |
          rustup toolchain install nightly --profile minimal
          cargo install --locked cargo-fuzz
          cargo install --locked --path conformance/cli
      - uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.shard }}-
      - name: Fuzz
        run: wireproof campaign --sanitizer address --time "$TIME" --shard "$SHARD" --json reports/campaign.json --junit reports/campaign.xml
      # Saved after a red run too: the corpus then holds the finding, and the next run stays red.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: fuzz/corpus
          key: corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: campaign-${{ matrix.shard }}
          path: |
            reports
            fuzz/artifacts

  merge:
    needs: campaign
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: campaign-*
      - run: cargo run --locked -- campaign --merge campaign-*/reports/campaign.json --html campaign.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: page
          path: campaign.html
