- id: acts-fmt
  name: acts-tool fmt
  description: Give ACTS files one layout.
  entry: acts-tool fmt
  language: python
  files: (\.acts|(^|/)sut-behaviors)\.(yaml|yml|json)$
  require_serial: true

- id: acts-lint
  name: acts-tool lint
  description: Check ACTS files, each within the corpus that includes it.
  entry: acts-tool lint
  language: python
  files: (\.acts|(^|/)sut-behaviors)\.(yaml|yml|json)$
  require_serial: true
