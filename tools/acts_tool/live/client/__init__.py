"""The one way to an agent: bindings, credentials and limits. Needs acts-tool[run].

`discovery.connect` gives an `AgentClient`, which prepares a `PendingCall`. Reading that fills in
an `Exchange`, in the same form on every binding.
"""
