"""What scripts can rely on. Run as a program, this prints it for the installed release."""

import json
import shutil
import subprocess
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner

from acts_tool.agent import serve
from acts_tool.cli import cli

TESTDATA = Path(__file__).with_name("testdata")
CALLS = [
    "--version",
    "nonsense",
    "lint",
    "lint --strict",
    "lint missing",
    "lint --baseline empty-baseline.json --format json",
    "lint --baseline empty-baseline.json --format sarif",
    "lint --baseline empty-baseline.json --format github",
    "explain unknown-field",
    "explain nonsense",
    "fmt --check tests/suite.acts.yaml",
    "fmt --check untidy.yaml",
    "fmt missing",
    "new CORE-GET before",
    "diff before tests --format json",
    "diff before tests --fail-on stricter,weaker",
    "diff before missing",
    "list --format json",
    "list --id NONE-*",
    "show CORE-GET-901 --format json",
    "show NONE-001",
    "catalogue --out site --proof proof.json",
    "mirror --rev main --dest copy",
    "mirror --rev nonsense --dest copy",
    "verify mirror --repo origin --format json",
    "verify edited --format json",
    "verify tests",
    "receipt report.json --corpus mirror --build 4f2a91c --format json",
    "receipt report.json --corpus mirror",
    "run tests --transport jsonrpc --report new.json",
    "run before --transport rest",
    "run tests --id NONE-*",
    "card card.json tests --format json",
    "prove tests --fault get-invents-task --format json",
    "protocol diff built-in model.json tests --format json",
    "coverage tests --format json",
    "coverage tests --strict",
    "explain get.unknown-task-not-found",
    "explain 3.1.3",
    "new --requirement card.etag before",
    "card card.json --migrate",
    "run tests --url AGENT --transport rest --known-failures known.yaml --format json",
    "run tests --url AGENT --transport rest --junit junit.xml",
    "check AGENT --transport jsonrpc --format json",
    "watch AGENT no-such-task",
    "interop --transport jsonrpc --mode send --format json",
]
_WRITES = {"catalogue": "site/catalogue.json", "mirror": "copy/provenance.json", "run": "new.json"}


def make_project(folder, release="0.2.0"):
    """The stored files, the repository that the mirror came from, and a few spoiled copies."""
    shutil.copytree(TESTDATA, folder, dirs_exist_ok=True)
    if release != "0.1.0":
        shutil.copytree(TESTDATA.with_name(f"testdata-{release}"), folder, dirs_exist_ok=True)
    shutil.copytree(TESTDATA / "mirror", folder / "edited")
    (folder / "edited/suite.acts.yaml").write_text("edited")
    (folder / "untidy.yaml").write_text("acts_version:   '1.0'")
    (folder / "empty-baseline.json").write_text('{"format": 1, "findings": []}')
    subprocess.run(["git", "init", "--quiet", "--bare", folder / "origin"], check=True)
    files = sorted((TESTDATA / "tests").iterdir())
    commit = b"commit refs/heads/main\ncommitter Test <test@example.org> 1767323045 +0000\n"
    commit += b"data 6\nTests\n" + b"".join(
        b"M 644 inline tests/%s\ndata %d\n%s" % (f.name.encode(), f.stat().st_size, f.read_bytes())
        for f in files
    )
    subprocess.run(
        ["git", "-C", folder / "origin", "fast-import", "--quiet"], input=commit, check=True
    )


def parameters(command=cli, name="acts-tool"):
    """Each command, flag and choice, and which of them must be given."""
    yield name
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        is_argument = each in arguments
        flags = (
            [f"#{arguments.index(each) + 1}"] if is_argument else each.opts + each.secondary_opts
        )
        for flag in flags:
            yield f"{name} {flag}"
            yield from (f"{name} {flag} {value}" for value in getattr(each.type, "choices", ()))
            if not each.required:
                yield f"{name} {flag} (optional)"
            if each.multiple or each.nargs == -1:
                yield f"{name} {flag} (repeatable)"
        if each.envvar:
            yield f"{name} ${each.envvar}"
    if isinstance(command, click.Group):
        for child in command.list_commands(None):
            yield from parameters(command.get_command(None, child), f"{name} {child}")


def key_paths(value, prefix=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from key_paths(item, f"{prefix}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{prefix}[]")


@contextmanager
def reference_agent():
    """Serve the agent in a thread, by the Python name that the manual shows, and give its URL."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(serve()) as agent:
        yield agent.url


def outcome(call):
    """The exit code of a call in the current folder, and the keys of its JSON."""
    with reference_agent() if "AGENT" in call else nullcontext("") as url:
        result = CliRunner().invoke(cli, call.replace("AGENT", url).split(), catch_exceptions=False)
    written = Path(_WRITES.get(call.split()[0], ""))
    text = result.stdout if call.endswith(("--format json", "--format sarif")) else "{}"
    keys = key_paths(json.loads(written.read_bytes() if written.is_file() else text))
    return {"exit": int(result.exit_code), "keys": sorted(set(keys))}


if __name__ == "__main__":
    from acts_tool.analysis.lint.rules import RULES
    from acts_tool.protocol.requirements import requirements

    calls = {}
    for call in CALLS:
        with TemporaryDirectory() as scratch, chdir(scratch):
            make_project(Path(scratch))
            calls[call] = outcome(call)
    facts = {"parameters": list(parameters()), "rules": sorted(RULES), "calls": calls}
    facts["requirements"] = sorted(requirements())
    print(json.dumps(facts, indent=1))
