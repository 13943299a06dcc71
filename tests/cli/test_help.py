"""`--help` imports every command, and must stay quick."""

import subprocess
import sys

SLOW_OR_OPTIONAL = [
    "acts_tool.analysis",
    "jsonschema_rs",
    "pygit2",
    "ruamel",
    "httpx",
    "a2a",
    "grpc",
]


def test_help_imports_nothing_that_is_slow_or_optional():
    blocked = f"import sys; sys.modules.update(dict.fromkeys({SLOW_OR_OPTIONAL}))"
    command = [sys.executable, "-c", f"{blocked}; from acts_tool.cli import main; main()", "--help"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Run tests against an agent" in result.stdout
