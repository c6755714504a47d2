# See vignette("continuous-integration", "Rllvm").
name: Rllvm
on: [push, pull_request]

permissions:
  contents: read
  actions: read # code scanning
  security-events: write # code scanning

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ACTION
        with:
          path: PATH
          html-file: rllvm.html
          sarif-file: rllvm.sarif # code scanning
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && hashFiles('rllvm.html') != '' }}
        with:
          name: rllvm-report
          path: rllvm.html
      - uses: github/codeql-action/upload-sarif@v4 # code scanning
        if: ${{ !cancelled() && hashFiles('rllvm.sarif') != '' }} # code scanning
        with: # code scanning
          sarif_file: rllvm.sarif # code scanning
