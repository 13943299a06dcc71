"""A small corpus in a real repository."""

import json

HEAD = 'acts_version: "1.0"\nspec_version: "1.0"\n'


def suite(name, *ids, level="must"):
    tests = "".join(
        f"""\
      - id: {test}
        name: The card has a name
        level: {level}
        steps:
          - id: card
            operation: get_agent_card
            expect:
              body:
                name: {{type: string}}
"""
        for test in ids
    )
    return f"{HEAD}suites:\n  - id: {name}\n    name: Cards\n    tests:\n{tests}".encode()


def manifest(*names):
    return f"{HEAD}include: {json.dumps(names, ensure_ascii=False)}\n".encode()


CORPUS = {
    "suite.acts.yaml": manifest("crlf.acts.yaml", "bom.acts.yaml", "größe/日本.acts.yaml", "x.yml"),
    "crlf.acts.yaml": suite("crlf", "CARD-CRLF-001", "CARD-CRLF-002").replace(b"\n", b"\r\n"),
    "bom.acts.yaml": b"\xef\xbb\xbf# $Id$\n" + suite("bom", "CARD-BOM-001", level="should"),
    "größe/日本.acts.yaml": suite("far", "CARD-FAR-001", level="may"),
    "x.yml": suite("included", "CARD-INC-001"),
    "sut-behaviors.yaml": b'acts_version: "1.0"\nbehaviors:\n'
    b"  - {prefix: tck-complete-task, description: Completes.}\n",
}
NEXT = {
    "suite.acts.yaml": manifest("crlf.acts.yaml", "bom.acts.yaml", "new/new.acts.yaml", "x.yml"),
    "new/new.acts.yaml": suite("new", "CARD-NEW-001", "CARD-NEW-002"),
    "größe/日本.acts.yaml": None,
}
BESIDE = {"provenance.json", "PROVENANCE.md", ".gitattributes"}


def write(folder, files):
    """None deletes."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if content is None else (folder / name).write_bytes(content)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def record(folder):
    return json.loads((folder / "provenance.json").read_bytes())


class Repository:
    def __init__(self, git, path):
        self.path, self.git = path, lambda *arguments: git(path, *arguments)

    def commit(self, files, folder="acts"):
        write(self.path / folder, files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")
