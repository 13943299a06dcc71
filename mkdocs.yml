INHERIT: tools/acts_tool/publish/catalogue/theme.yml

site_name: acts-tool
site_description: Lint, format, diff, mirror, run and publish ACTS tests for the A2A agent protocol
site_url: !ENV [SITE_URL, null]

theme:
  features: [navigation.tabs, navigation.sections, toc.follow, content.code.copy]

exclude_docs: "*.py*"

hooks:
  - docs/reference.py
  - tools/acts_tool/publish/catalogue/plugin.py

extra:
  catalogue:
    corpus: corpus
    folder: tests
    proof: !ENV [ACTS_TOOL_PROOF, null]

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Manual:
      - index.md
      - Write:
          - language.md
          - recipes.md
          - keys.md
          - lint.md
          - rules.md
          - fmt.md
          - editors.md
          - workflow.md
      - Vendor and report:
          - mirror.md
          - receipt.md
      - Review and read:
          - diff.md
          - catalogue.md
          - coverage.md
          - prove.md
      - Try an agent:
          - check.md
          - card.md
          - run.md
          - credentials.md
          - interop.md
          - agent.md
      - Reference:
          - settings.md
          - protocol.md
          - corpus.md
          - faults.md
          - write-a-runner.md
          - benchmarks.md
          - architecture.md
          - changelog.md
