"""A corpus for people to read: its facts as plain data, and a static site made of them."""
