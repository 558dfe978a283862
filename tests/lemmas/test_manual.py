"""The manual's lemmas get the verdicts that stand beside them."""

import json
import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "".join((DOCS / f"{page}.md").read_text("utf-8") for page in ("lemmas", "tutorial"))
COMMANDS = re.findall(r"(?m)^tailaudit (lemma .*?) +# (\w+)$", TEXT.replace("\\\n", ""))


def test_no_command_lacks_its_verdict():
    assert len(COMMANDS) == len(re.findall(r"(?m)^tailaudit lemma", TEXT)) > 0


@pytest.mark.parametrize(("command", "verdict"), COMMANDS)
def test_a_command(tailaudit, command, verdict):
    assert json.loads(tailaudit(*shlex.split(command), "--json").out)["verdict"] == verdict


def test_the_program(capsys):
    exec(re.search(r"```python\n(.*?)```", TEXT, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "young confirmed\neuler confirmed\n"
