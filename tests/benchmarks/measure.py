"""Whole-process CPU time and memory of acts-tool beside yamllint.

python tests/benchmarks/measure.py [CORPUS] [--scales 1,10] [--runs 5] [--lint-only | --edit-only]

Each cold run starts with an empty cache and fills it. For the runs after an edit, one check of the
median file by size is widened, in a way that the cache has not seen.
"""

import argparse
import compileall
import itertools
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
LARGEST_FOR_OTHER_COMMANDS = 10
EDITS = itertools.count()
FLOOR = """
import sys
from _ruamel_yaml import CParser
for name in sys.argv[1:]:
    for _ in iter(CParser(open(name, encoding="utf-8").read()).get_event, None):
        pass
"""
BASES = {
    "lint": ("yamllint", "floor"),
    "lint after an edit": ("yamllint",),
    "diff of that edit": ("yamllint",),
    "diff": ("lint",),
    "fmt --check": ("lint",),
}


def varied(text, copy):
    """Other ids, step names, templates, paths and messages, so that no memo serves two copies."""
    text = re.sub(r"(?m)^(  - id: [\w-]+)", rf"\1-{copy}", text)
    text = re.sub(r"(?m)^(      - id: [A-Z]+)", rf"\1-C{copy}", text)
    text = re.sub(r"(?m)^(          - id: [\w-]+)", rf"\1-{copy}", text)
    text = re.sub(r"\{\{(?!env\.)([\w-]+)\.", rf"{{{{\1-{copy}.", text)
    text = re.sub(r"(text: \"tck-[^\"]*)\"", rf'\1 {copy}"', text)
    text = re.sub(r"(?<=[a-z])\[0\]", f"[{copy}]", text)
    # A field has one name, but spaces may follow a path, and the memo tells them apart.
    path = r'(?m)^( +(?:path|until|\w+Id\d?): "[a-z]\w*(?:[.\[][^"{]*|id))"$'
    return re.sub(path, lambda match: f'{match[1]}{" " * copy}"', text)


def scaled(corpus, folder, copies, edit=str):
    """Copies of each file under one manifest."""
    folder.mkdir()
    names = []
    for copy in range(copies):
        for path in sorted(set(corpus.glob("*.acts.yaml")) - {corpus / "suite.acts.yaml"}):
            text = varied(path.read_text(), copy) if copy else path.read_text()
            names.append(f"{copy}-{path.name}")
            (folder / names[-1]).write_text(edit(text))
    head = (corpus / "suite.acts.yaml").read_text().partition("\ninclude:")[0]
    includes = "".join(f"  - {name}\n" for name in names)
    (folder / "suite.acts.yaml").write_text(f"{head}\ninclude:\n{includes}")
    return folder


def edit_one_file(folder, pristine):
    """Give the copy in `folder` one edit, which differs each time."""
    paths = (path for path in pristine.glob("*.acts.yaml") if "status: 200" in path.read_text())
    path = statistics.median_high((path.stat().st_size, path) for path in paths)[1]
    wider = f"status: {{gte: 200, lt: {201 + next(EDITS)}}}"
    (folder / path.name).write_text(path.read_text().replace("status: 200", wider, 1))


def once(command, allowed, cache=None, prepare=lambda: None):
    """Run a command with a cache folder, or else an empty one. Return its seconds and megabytes."""
    prepare()
    with tempfile.TemporaryDirectory() as empty:
        return timed(command, allowed, os.environ | {"ACTS_TOOL_CACHE_DIR": str(cache or empty)})


def timed(command, allowed, environment):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in allowed:
        sys.exit(f"{command[:3]} exited with {process.returncode}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return usage.ru_utime + usage.ru_stime, kilobytes / 1024


def measure(commands, runs):
    """Median seconds and peak megabytes. The commands take turns, so that noise hits all alike."""
    samples = [{name: once(*command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: (statistics.median(s[name][0] for s in samples), max(s[name][1] for s in samples))
        for name in commands
    }


def commands_for(corpus, work, scale, lint_only, edit_only):
    old, tool = scaled(corpus, work / "old", scale), BIN / "acts-tool"
    commands = {
        "floor": ([sys.executable, "-c", FLOOR, *old.iterdir()], (0,)),
        "yamllint": ([BIN / "yamllint", "-d", "relaxed", old], (0, 1)),
        "lint": ([tool, "lint", old], (0,)),
    }
    if not lint_only:
        edited, cache = shutil.copytree(old, work / "edited"), work / "cache"
        once([tool, "lint", old], (0,), cache)
        edit = partial(edit_one_file, edited, old)
        commands["lint after an edit"] = ([tool, "lint", edited], (0,), cache, edit)
        commands["diff of that edit"] = ([tool, "diff", old, edited], (0,), cache)
    if scale <= LARGEST_FOR_OTHER_COMMANDS and not (lint_only or edit_only):
        # This changes nearly every test, which is the most work that a diff can be.
        wider = "status: {gte: 200, lt: 300}"
        new = scaled(corpus, work / "new", scale, lambda text: text.replace("status: 200", wider))
        commands["diff"] = ([tool, "diff", old, new], (0,))
        commands["fmt --check"] = ([tool, "fmt", "--check", old], (0, 1))
        commands["catalogue"] = ([tool, "catalogue", old, "--out", work / "site"], (0,))
    return commands


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=ROOT / "corpus")
    parser.add_argument("--scales", default="1,10,100")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--lint-only", action="store_true")
    parser.add_argument("--edit-only", action="store_true")
    arguments = parser.parse_args()
    compileall.compile_dir(ROOT / "tools", quiet=1)

    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print("| Size | Command | CPU (s) | Ratio | Peak memory (MB) |\n|---|---|--:|---|--:|")
    for scale in map(int, arguments.scales.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            commands = commands_for(
                arguments.corpus, work, scale, arguments.lint_only, arguments.edit_only
            )
            results = measure(commands, arguments.runs)
            site = sum(path.stat().st_size for path in (work / "site").rglob("*") if path.is_file())
        for name, (seconds, megabytes) in results.items():
            ratios = (f"{seconds / results[b][0]:.3g} of `{b}`" for b in BASES.get(name, ()))
            ratio = f"site of {site / 1e6:.0f} MB" if name == "catalogue" else ", ".join(ratios)
            print(
                f"| {scale}x | `{name}` | {seconds:.2f} | {ratio} | {megabytes:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
