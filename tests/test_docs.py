import re

import pytest

from fanlight.cli import main
from fanlight.core.models import FOLDER
from fanlight.core.settings import Settings, setting_names
from fanlight.hub.hub import Hub
from fanlight.store.sqlite import schema
from fanlight_web.app import create_app
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), *(ROOT / "models").rglob("*.md")])
MANUAL = "\n".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")


def commands(command, words):
    yield words, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{words} {name}")


COMMANDS = dict(commands(main, "fanlight"))
COMMAND = "|".join(sorted(COMMANDS.keys() - {"fanlight"}, key=len, reverse=True))
OPTION = r"(?<![\w-])--[a-z][a-z-]*"
SHARED_OPTIONS = {"--data", "--settings", "--json"}  # described once, for every command


def options_of(words):
    return {name for parameter in COMMANDS[words].params for name in parameter.opts if name.startswith("--")}


def passages_about(words):
    """The text from each mention of a command up to the next command or heading."""
    pattern = rf"({COMMAND})\b(.*?)(?={COMMAND}|^#+ |\Z)"
    return [text for found, text in re.findall(pattern, MANUAL, re.MULTILINE | re.DOTALL) if found == words]


@pytest.mark.parametrize("words", [words for words in COMMANDS if words != "fanlight"])
def test_each_option_is_documented_with_its_own_command(words):
    assert words in MANUAL
    assert options_of(words) - SHARED_OPTIONS <= set(re.findall(OPTION, " ".join(passages_about(words))))


def test_each_command_line_in_the_manual_has_only_that_command_s_options():
    lines = re.findall(rf"({COMMAND})\b([^`#\n]*)", MANUAL)
    assert [line for line in lines if set(re.findall(OPTION, line[1])) - options_of(line[0]) - {"--help"}] == []


def test_each_table_is_documented():
    documented = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/schema.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(schema())


def test_each_setting_is_documented():
    documented = re.findall(r"^\| `([\w.]+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert documented == setting_names(Settings())


def test_each_route_of_the_api_is_documented(data):
    rules = [rule for rule in create_app(Hub(data, Settings())).url_map.iter_rules() if rule.rule.startswith("/api/")]
    requests = [f"`{method} {rule.rule}`" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}]
    assert sorted(requests) == sorted(re.findall(r"`\w+ /api/\S+`", (ROOT / "docs/api.md").read_text()))


def test_each_model_has_a_card():
    cards = "".join(card.read_text() for card in FOLDER.glob("*.md"))
    assert [
        file.name for file in FOLDER.iterdir() if file.suffix in (".tflite", ".npz") and file.name not in cards
    ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_each_module_that_the_manual_names_exists():
    files = [path.as_posix() for folder in ("edge", "web", "models", "tests") for path in (ROOT / folder).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", MANUAL)
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_readme_lists_each_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_ci_runs_the_readme_s_test_command():
    assert all(re.search("^tests/run$", (ROOT / name).read_text(), re.MULTILINE) for name in ("README.md", ".ci/run"))
