from pathlib import Path

CARDS = Path(__file__).parent / "cards"
INTERFACE = {"url": "https://a.example/rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
SKILL = {"id": "s", "name": "S", "description": "A skill", "tags": ["t"]}
CARD = {
    "name": "Agent {{x \N{ROBOT FACE}",
    "description": "Does things",
    "version": "1",
    "supportedInterfaces": [INTERFACE],
    "capabilities": {"extensions": [{"uri": "urn:x", "params": {"url": {"any": 1}}}]},
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": ["text/plain"],
    "skills": [SKILL],
}
