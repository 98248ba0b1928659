name: wireproof
description: Run the wireproof corpus against a TDBIN, TSVZ or jalapenojson implementation.

inputs:
  format:
    description: tdbin, tsvz or jjson.
    required: true
  command:
    description: The TSVZ tool or the adapter. It is split into words as a shell would, and nothing is expanded.
    required: true
  options:
    description: More options for `wireproof run`, such as `--baseline known.txt`.
    default: ""

runs:
  using: composite
  steps:
    # These two values are only there by way of `env`.
    - id: release
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        echo "$RUNNER_TEMP/wireproof/bin" >>"$GITHUB_PATH"
        release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF
        if [[ $REF == v* ]] && bash "$GITHUB_ACTION_PATH/scripts/action-download" "$release" "$RUNNER_TEMP/wireproof/bin"; then
          echo "taken=true" >>"$GITHUB_OUTPUT"
        fi
    # Otherwise the binary is built from the version that `uses` names, and cached under a digest of its source.
    - id: source
      if: steps.release.outputs.taken != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find Cargo.* impl vectors conformance -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=wireproof-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.release.outputs.taken != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/wireproof
        key: ${{ steps.source.outputs.key }}
    - if: steps.release.outputs.taken != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --force --path conformance/cli --root "$RUNNER_TEMP/wireproof" --target-dir "$RUNNER_TEMP/wireproof-build"
    # Saved before the run, so that a failing implementation does not pay for the build again.
    - if: steps.release.outputs.taken != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/wireproof
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      env:
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-run"
