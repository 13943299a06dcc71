"""Mirrors, receipts and the catalogue: what is vendored or published."""
