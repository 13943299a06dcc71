"""The language server: the protocol's messages in, and what `editor` knows out."""

import gc
import os
import sys
from contextlib import redirect_stdout

from acts_tool.editor.lsp import features
from acts_tool.editor.lsp.server import Server


def serve() -> bool:
    """Serve a client on standard input and output. Return whether it sent `shutdown` first."""
    server = Server()
    features.register(server)
    gc.freeze()  # what the imports made stays, and going through it would stall keystrokes
    # The server closes its stream when it ends, and nothing else may write to it.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output, redirect_stdout(sys.stderr):
        server.start_io(sys.stdin.buffer, output)
    return server.has_shut_down
