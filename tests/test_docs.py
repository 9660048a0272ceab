import re

import click
import pytest

from fanlight.cli import main
from fanlight.core.models import FOLDER
from fanlight.core.settings import Settings, setting_names
from fanlight.hub.hub import Hub
from fanlight_web.app import create_app
from support import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "models").rglob("*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def commands(group, words):
    for name, command in group.commands.items():
        yield from (
            commands(command, [*words, name])
            if isinstance(command, click.Group)
            else [(" ".join([*words, name]), command)]
        )


@pytest.mark.parametrize(("words", "command"), list(commands(main, ["fanlight"])))
def test_each_command_and_option_is_documented(words, command):
    options = [name for parameter in command.params for name in parameter.opts if name.startswith("--")]
    assert [text for text in (words, *options) if text not in MANUAL] == []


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


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readme_s_test_command():
    assert all(re.search("^tests/run$", (ROOT / name).read_text(), re.MULTILINE) for name in ("README.md", ".ci/run"))
