import shutil

import pytest

from tests.publish.mirror.sources import CORPUS, NEXT, Repository, write


@pytest.fixture(scope="session")
def template(tmp_path_factory, git):
    """The annotated tag v1 has CORPUS; main has NEXT on top of it."""
    repository = Repository(git, tmp_path_factory.mktemp("source") / "upstream")
    write(repository.path, {"LICENSE": b"Terms\n", "acts/README.md": b"About\n"})
    repository.git("init")
    repository.commit(CORPUS)
    repository.git("tag", "-a", "v1", "-m", "First")
    repository.commit(NEXT)
    return repository


@pytest.fixture
def upstream(template, tmp_path, git):
    return Repository(git, shutil.copytree(template.path, tmp_path / "upstream"))


@pytest.fixture
def mirror(acts, upstream):
    return lambda rev, *options: acts("mirror", "--repo", upstream.path, "--rev", rev, *options)


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "acts-mirror"
