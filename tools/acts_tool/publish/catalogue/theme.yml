# The MkDocs settings that every catalogue needs. Nothing here may reach for the network.
theme:
  name: material
  font: false
  favicon: assets/acts/icon.svg
  icon:
    logo: material/checkbox-multiple-marked-outline
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}
  features: [navigation.sections, toc.follow]

plugins:
  search:
    # Any punctuation, but `cancel_task` and `3.1.5` are one word each, and `*` is the wildcard.
    separator: '(?:&#?\w+;|(?<!\d)\.|\.(?!\d)|[^\w.*\u00c0-\u1fff\u2c00-\uffff])+'
    pipeline: []

extra:
  generator: false
