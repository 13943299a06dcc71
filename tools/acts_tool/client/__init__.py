"""The one way to an agent: bindings, credentials and limits. Needs acts-tool[run].

`discovery.connect` gives an `agent.Client`, which prepares a `call.Call`. Reading that fills in
an `exchange.Exchange`, in the same form on every binding.
"""
