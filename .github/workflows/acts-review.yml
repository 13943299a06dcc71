name: ACTS review

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: acts-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # Only because the action is in this repository. Other projects need no checkout.
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./tools/action
        with:
          path: corpus
          check-format: true
