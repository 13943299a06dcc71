from tests import samples


def document(fragment):
    """A MAY test, which needs no citation to be free of findings."""
    return samples.document(fragment).replace("level: must", "level: may")
