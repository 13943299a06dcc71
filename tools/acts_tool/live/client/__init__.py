"""The one way to an agent: bindings, credentials and limits. Needs acts-tool[run].

`agent.connect` gives an `AgentClient`, which prepares a `PendingCall`. Reading that fills in
an `Exchange`, in the same form on every binding.
"""

import os

# gRPC's C core would log each failed handshake to standard error; we report the cause ourselves.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
