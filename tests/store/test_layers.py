import re

from support import ROOT


def test_only_the_store_uses_a_connection():
    """import-linter keeps the drivers in the store, but cannot see a use of `Store.db`."""
    files = [file for part in ("edge", "web") for file in (ROOT / part).rglob("*.py") if "store" not in file.parts]
    assert len(files) > 100
    assert [file.name for file in files if re.search(r"[\w)]\.db\b(?!\")", file.read_text())] == []
