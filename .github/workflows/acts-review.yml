name: ACTS review

on: pull_request

permissions:
  contents: read

env:
  # The corpus's folder, and what to give `pip install` to get acts-tool.
  CORPUS: corpus
  ACTS_TOOL: .

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          # Annotations need the lines of the pull request itself, not those of its merge commit.
          ref: ${{ github.event.pull_request.head.sha }}
          # The comparison starts at the merge base, which a shallow clone lacks.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install acts-tool
        id: install
        run: python -m pip install "$ACTS_TOOL"

      - name: Annotate findings
        run: acts-tool lint "$CORPUS" --format github

      - name: Summarise what the change does
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: acts-tool diff "$BASE...HEAD" --path "$CORPUS" --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Check the layout
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: acts-tool fmt "$CORPUS" --check
