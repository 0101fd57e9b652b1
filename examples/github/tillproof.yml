# Copy this to .github/workflows/, and replace OWNER and REF with where tillproof is kept.
name: tillproof

on:
  pull_request:
  merge_group:
  workflow_dispatch:
  push:
    branches: [main] # Code scanning compares a pull request with its base branch.

permissions:
  contents: read
  pull-requests: write
  security-events: write

concurrency:
  group: tillproof-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checkout:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # Or the shop's code could read the token.

      # Set up the shop's own runtime here, such as with actions/setup-node.

      - id: tillproof
        uses: OWNER/tillproof@REF

      - if: ${{ !cancelled() && steps.tillproof.outputs.html }}
        uses: actions/upload-artifact@v4
        with:
          name: tillproof
          path: ${{ steps.tillproof.outputs.reports }}
