name: Release

# A tag publishes. A run by hand only builds and tests.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The runner's own glibc is too new for most users' machines.
      - if: runner.os == 'Linux'
        run: |
          toolchain=$(rustc --print sysroot)
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --volume "$toolchain:/rust:ro" \
            --workdir /source --env CARGO_HOME=/tmp/cargo --env RUSTC=/rust/bin/rustc \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" /rust/bin/cargo build --locked --release --package wireproof
          scripts/package dist target/release/wireproof
      - if: runner.os == 'macOS'
        run: scripts/package dist
      - run: scripts/check-packages dist --timeout 60
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Check that cargo-binstall will find this release
        run: |
          claimed=$(cargo metadata --no-deps --format-version 1 |
            jq -r '.packages[] | select(.name == "wireproof") | "\(.repository) v\(.version)"')
          actual="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY $GITHUB_REF_NAME"
          if [[ $claimed != "$actual" ]]; then
            echo "::error::The package's repository and version are '$claimed', and this release is '$actual'."
            exit 1
          fi
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum wireproof-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." dist/*
