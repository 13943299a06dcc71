"""The package works outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib

import pytest

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
ALONE = ["--no-deps", "--no-build-isolation", "--no-index"]


def test_every_package_is_listed(root):
    listed = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (path.parent for path in (root / "tools").rglob("__init__.py"))
    found = {".".join(folder.relative_to(root / "tools").parts) for folder in folders}
    assert set(listed) == found | {"acts_tool.corpus", "acts_tool.grammar"}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_lints_its_own_corpus(root, git, tmp_path, origin):
    source, target = tmp_path / "source", tmp_path / "installed"
    for name in ("tools", "grammar", "corpus"):
        shutil.copytree(root / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, source)
    if origin == "wheel":
        subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", tmp_path, source], check=True)
        [requirement] = tmp_path.glob("*.whl")
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
            git(source, *arguments)
        requirement = f"git+{source.as_uri()}"
    subprocess.run([*PIP, "install", *ALONE, "--target", target, requirement], check=True)
    shutil.rmtree(source)
    # With -S, the libraries are there but the editable install of the checkout is not.
    start = f"import sys; sys.path[:0] = {[str(target), sysconfig.get_path('purelib')]}"
    program = str(target / "bin/acts-tool")
    script = f"{start}; import runpy; runpy.run_path({program!r}, run_name='__main__')"
    command = [sys.executable, "-S", "-c", script, "lint", "--strict", target / "acts_tool/corpus"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.startswith("No findings in ")
    assert (target / "acts_tool/publish/catalogue/templates/index.html").is_file()
