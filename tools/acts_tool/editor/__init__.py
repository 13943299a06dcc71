"""What an editor wants to know, as functions of text and offsets. `lsp` translates it."""
