# Publishes the manual and the catalogue of corpus/.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install ".[run]"
      - name: Find out which faults the corpus catches
        # Exit code 1 is a finding, which the page shows. Any other failure stops the job.
        run: acts-tool prove corpus --format json > "$RUNNER_TEMP/proof.json" || [ $? -eq 1 ]
      - id: pages
        uses: actions/configure-pages@v5
      - run: mkdocs build --strict
        env:
          ACTS_TOOL_PROOF: ${{ runner.temp }}/proof.json
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
