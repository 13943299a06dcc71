import json
import textwrap

import pytest

HEAD = 'acts_version: "1.0"\nspec_version: "1.0"\n'


@pytest.fixture(scope="session")
def document():
    """A file of tests, each given as YAML that may leave out `id`, `name` and `level`."""

    def text(*tests, head="", suite="id: core\nname: Core"):
        lines = []
        for number, test in enumerate(tests, 1):
            test = textwrap.dedent(test).strip()
            keys = {line.partition(":")[0] for line in test.splitlines()}
            usual = {"id": f"CORE-GET-{number:03}", "name": "A test", "level": "must"}
            lines += ["-", *(f"  {key}: {usual[key]}" for key in usual if key not in keys)]
            lines.append(textwrap.indent(test, "  "))
        body = textwrap.indent("\n".join([suite, "tests:", *lines]), "  ")
        return f"{HEAD}{head}\nsuites:\n-\n{body}\n"

    return text


@pytest.fixture
def diff(acts, tmp_path):
    """The JSON for two folders, each given as one file's text or as names to texts."""

    def run(old, new, *options):
        for side, files in (("old", old), ("new", new)):
            for stale in (tmp_path / side).glob("*"):
                stale.unlink()
            (tmp_path / side).mkdir(exist_ok=True)
            for name, text in ({"a.acts.yaml": files} if isinstance(files, str) else files).items():
                (tmp_path / side / name).write_text(text, "utf-8")
        result = acts("diff", "old", "new", "--format", "json", *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture
def verdicts(diff):
    return lambda old, new: {test["id"]: test["verdict"] for test in diff(old, new)["tests"]}
