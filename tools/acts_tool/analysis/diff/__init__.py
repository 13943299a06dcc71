"""What a change to a corpus means for the agents that it tests.

`sides` finds the two corpora, `corpora` pairs their tests, and `pairs` gathers the changes of one
pair from the modules that judge each part of a test. `summary` and `output` put them in words.
"""
