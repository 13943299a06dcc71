"""Run one test of a buffer on the reference agent.

That happens in a process of its own, which calls `main`: the server goes on answering, needs no
extra, and loses nothing if the run hangs.
"""

import asyncio
import pickle
import sys
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from acts_tool.analysis.lint import Options
from acts_tool.core.diagnostics import Span
from acts_tool.core.errors import ToolError
from acts_tool.core.settings import find_settings
from acts_tool.core.source.disk import Disk
from acts_tool.core.values import RECURSION_LIMIT
from acts_tool.core.wording import needs_extra
from acts_tool.editor.workspace import View, Workspace
from acts_tool.language.filters import Filter
from acts_tool.language.load import load


class RunSummary(NamedTuple):
    """The outcome of one test on all bindings."""

    summary: str
    failures: list[tuple[Span, str]]
    """Each with its place in the file."""


async def run_in_subprocess(workspace: Workspace, view: View, test_id: str) -> RunSummary:
    """Run a test as it is in the editor, on each binding. Raises ToolError if it cannot run."""
    order = view.file.path, test_id, workspace.files.as_disk(view.file.path)
    pipe, program = asyncio.subprocess.PIPE, f"from {__name__} import main; main()"
    # -P: no module of the project that is open may stand in for one of ours.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", program, stdin=pipe, stdout=pipe
    )
    try:
        output, _ = await process.communicate(pickle.dumps(order))
    finally:
        if process.returncode is None:
            process.kill()
    answer = pickle.loads(output) if output else "the run ended early; see the log of the server"
    if not isinstance(answer, RunSummary):
        raise ToolError(answer)
    return answer


def main() -> None:
    """Take an order from standard input, and write its summary, or why it cannot run."""
    sys.setrecursionlimit(RECURSION_LIMIT)
    answer: RunSummary | str
    try:
        answer = _run(*pickle.load(sys.stdin.buffer))
    except ToolError as error:
        answer = str(error)
    except ModuleNotFoundError as error:
        answer = f"{needs_extra('running a test', 'run')} (there is no module {error.name})"
    pickle.dump(answer, sys.stdout.buffer)


def _run(path: Path, test_id: str, disk: Disk) -> RunSummary:
    from acts_tool.live.run import reference, results, target  # these need the extra
    from acts_tool.live.run.plan import make_plan

    options = Options.from_settings(find_settings(path))
    plan = make_plan(load(disk, [path]), Filter(ids=(test_id,)), options)
    no_progress = nullcontext(lambda: None)
    run = asyncio.run(reference.run_on_reference(plan, target.RunOptions(), lambda *_: no_progress))
    outcomes: dict[str, list[str]] = defaultdict(list)
    failures: dict[tuple[Span, str], dict[str, str]] = defaultdict(dict)
    for result in (each for each in run.results if each.test.id == test_id):
        outcome: str = result.result
        if (problem := result.problem) and outcome == results.SKIP:
            outcome += f" ({problem.message})"
        elif problem:
            span = result.test.span(problem.at)
            if plan.refusal(result.test, result.binding):
                outcome = "refused for a lint error"
                span = next((each.span for each in plan.errors if each.test is result.test), span)
            known = [f"known failure: {result.known.reason}"] if result.known else []
            message = "\n".join([problem.message, *result.details[1:], *known])
            # Only the first line tells failures apart: the details quote ids, which differ.
            failures[span, message.partition("\n")[0]][result.binding] = message
        outcomes[outcome].append(result.binding)
    verdicts = "; ".join(f"{outcome} on {', '.join(on)}" for outcome, on in outcomes.items())
    shown = [
        (span, f"on {', '.join(messages)}: {next(iter(messages.values()))}")
        for (span, _), messages in failures.items()
    ]
    return RunSummary(f"{test_id} with the reference agent: {verdicts}", shown)
