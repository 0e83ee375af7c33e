import re
from pathlib import Path

import pytest

GUIDES = Path(__file__).parents[2] / "docs/guides.md"


@pytest.fixture(scope="session")
def guide():
    """The blocks of docs/guides.md, by the file name in their first line."""
    text = GUIDES.read_text(encoding="utf-8")
    return dict(re.findall(r"^```\w+\n[#%] ([^\n]+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.fixture
def save(guide, write):
    return lambda name: write(name, guide[name])


@pytest.fixture
def succeed(rankbench):
    def command(*arguments):
        outcome = rankbench(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    return command
