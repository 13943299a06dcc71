"""How A2A behaves: rules that predict a reply from the request and from what came before.

`forecast` applies them to a test, where ids are symbols, and `judge` to real exchanges.
"""
