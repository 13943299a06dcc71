"""Byte-identical copies of a corpus at a commit: writing them, and checking them."""
