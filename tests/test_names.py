"""A class's name says which class it is. Papers are apart, since each uses its own notation."""

import re
from collections import Counter

from tailaudit.pipeline.files import PACKAGE


def test_no_class_name_is_defined_twice_in_the_core():
    files = [f for f in PACKAGE.rglob("*.py") if not f.is_relative_to(PACKAGE / "papers")]
    names = Counter(
        name
        for file in files
        for name in re.findall(r"(?m)^ *class (\w+)[(:]", file.read_text("utf-8"))
    )
    assert names["Claim"] == 1
    assert [name for name, count in names.items() if count > 1] == []
