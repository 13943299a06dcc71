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
    # Not at an underscore, so that `cancel_task` is one word.
    separator: '(?:[\s\-,:;!?=\[\](){}"''`/.]|&[lg]t;|&amp;)+'
    pipeline: []

extra:
  generator: false
