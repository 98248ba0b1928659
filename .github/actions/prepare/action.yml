name: Prepare
description: Adds to a Rust container what .ci/run expects to find.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git config --global --add safe.directory "$PWD"
        rustup component add clippy rustfmt
        rustup toolchain install nightly --profile minimal
        apt-get update -qq
        apt-get install -y -qq python3-venv
    - uses: actions/setup-node@v4
      with:
        node-version: 20
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
