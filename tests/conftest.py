"""Fixtures that all tests share."""

import os
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from acts_tool.cli import cli

ROOT = Path(__file__).resolve().parents[1]

# No test may read or change the keyring of whoever runs it.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    """No test may read or change the cache of whoever runs it."""
    os.environ["ACTS_TOOL_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds upstream's corpus and the expected results."""
    folder = ROOT.parent / "shared"
    if not (folder / "upstream").is_dir():
        pytest.skip("needs upstream's corpus in ../shared")
    return folder


@pytest.fixture
def acts(tmp_path, monkeypatch):
    """Run `acts-tool ARG…` in an empty current folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def git():
    """Run `git ARG…` in a folder, whatever the user's own configuration, and give its output."""
    person = {"NAME": "Test", "EMAIL": "test@example.org", "DATE": "2026-01-02T03:04:05Z"}
    environment = {
        **{key: value for key, value in os.environ.items() if not key.startswith("GIT_")},
        **{f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in person.items()},
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }

    def run(folder, *arguments):
        command = ["git", "-c", "init.defaultBranch=main", "-C", folder, *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True).strip()

    return run


def pytest_sessionfinish(session):
    """CI has everything that the tests need, so there a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("ACTS_TOOL_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
