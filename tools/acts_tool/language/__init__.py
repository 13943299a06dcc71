"""ACTS documents as a model: loading them, and the A2A type of each value in them."""
