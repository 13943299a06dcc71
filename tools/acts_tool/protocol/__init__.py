"""A2A by version: its types, requirements and rules, and the judge of real replies."""
