"""A2UI, the extension by which an agent sends user interfaces."""
