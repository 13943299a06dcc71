acts_version: "1.0"
spec_version: "1.0"

include:
  - sample.acts.yaml
