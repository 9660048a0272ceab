"""In real Chromium: a look-alike is found, explained and settled."""

import pytest
from playwright.sync_api import expect

from browsers import press, sign_in
from support import ENROLLED, another_photo, save


@pytest.mark.parametrize(
    ("button", "outcome", "left"),
    [("One person: keep blue", "Merged B7 into blue", []), ("Two people", "marked", ["B7"])],
)
def test_a_pair_is_settled_on_the_page(page, cli, tmp_path, request, button, outcome, left):
    cli("enroll", save(tmp_path / "B7.jpg", another_photo("blue", 2)), "--consent", "form")
    sign_in(page, request.getfixturevalue("site").url)
    press(page, "People", "link")
    press(page, "Needs attention", "link")
    press(page, "B7", "link")
    expect(page.get_by_text("They look so like blue")).to_be_visible()
    page.go_back()
    press(page, button)
    expect(page.get_by_role("status")).to_contain_text(outcome)
    expect(page.get_by_role("button", name="Two people")).to_have_count(0)
    assert [person["id"] for person in cli.lines("people", "list")] == [*left, *ENROLLED]
