name: Rllvm
description: Check how an R package's native code uses R's C API. Needs an Ubuntu runner.

inputs:
  path:
    description: The package's directory.
    default: .
  arguments:
    description: More options for `rllvm check`, separated by spaces.
    default: ""
  html-file:
    description: Where to write the report as a web page. By default none is written.
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF. By default none is written.
    default: ""

runs:
  using: composite
  steps:
    - name: Install R, LLVM and the packages that are needed
      id: prepare
      shell: bash
      env:
        RLLVM_PATH: ${{ inputs.path }}
      run: '"$GITHUB_ACTION_PATH/tools/action.sh" prepare'
    - name: Restore Rllvm
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.library }}
        key: ${{ steps.prepare.outputs.key }}
    - name: Build Rllvm
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action.sh" build'
    # actions/cache saves only after a job that passes, which a job with findings does not.
    - name: Save Rllvm
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.library }}
        key: ${{ steps.prepare.outputs.key }}
    - name: Check
      shell: bash
      env:
        RLLVM_PATH: ${{ inputs.path }}
        RLLVM_ARGUMENTS: ${{ inputs.arguments }}
        RLLVM_HTML_FILE: ${{ inputs.html-file }}
        RLLVM_SARIF_FILE: ${{ inputs.sarif-file }}
      run: '"$GITHUB_ACTION_PATH/tools/action.sh" check'
