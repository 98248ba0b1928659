#!/usr/bin/env bash
# Puts each fuzz target in $OUT, with its seeds, dictionary and options. Runs at the checkout's root.
set -euo pipefail

host=$(rustc -vV | sed -n 's/^host: //p')
seeds=$(mktemp -d "$WORK/seeds.XXXXXX")

# -O alone would drop the debug assertions and overflow checks.
cargo fuzz build -O --debug-assertions --target "$host"

# This program only writes files, so it is built without the flags meant for fuzzers.
env -u RUSTFLAGS -u CFLAGS -u CXXFLAGS \
    cargo run --locked --quiet -p wireproof-fuzzing --example seeds -- "$seeds" >"$seeds/targets"

while read -r target max_len; do
    cp "fuzz/target/$host/release/$target" "$OUT/"
    printf '[libfuzzer]\nmax_len = %s\n' "$max_len" >"$OUT/$target.options"
    for name in "${target%%_*}" "$target"; do
        if [[ -f fuzz/dictionaries/$name.dict ]]; then cp "fuzz/dictionaries/$name.dict" "$OUT/$target.dict"; fi
    done
    if [[ -d fuzz/regressions/$target ]]; then cp "fuzz/regressions/$target"/* "$seeds/$target/"; fi
    rm -f "$OUT/${target}_seed_corpus.zip"
    zip -qjr "$OUT/${target}_seed_corpus.zip" "$seeds/$target"
done <"$seeds/targets"
