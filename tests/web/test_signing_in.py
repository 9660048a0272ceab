import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from fanlight.agent.agent import Agent
from fanlight.core.settings import Settings
from fanlight.store import accounts
from fanlight.store.database import Store
from fanlight_web.server import serve
from services import PASSWORD, Visitor, words

OTHER_PASSWORD = "another long phrase"


@pytest.fixture
def new_site(data):
    with serve(Agent(data, Settings()), 0) as site:
        yield site


def tap_twice(visitor, path, together=False, **fields):
    """As a browser does it: the first answer is dropped with its cookie, so both requests are the same."""
    fields["csrf_token"] = visitor.fields_of("/sign-in")["csrf_token"]
    headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())}
    with ThreadPoolExecutor(2) as pool, httpx.Client(base_url=visitor.base_url, trust_env=False, timeout=60) as other:
        first = pool.submit(other.post, path, data=fields, headers=headers)
        if not together:
            first.result()
        return visitor.post(path, data=fields)


def test_the_first_link_works_once_and_ends_with_the_first_account(new_site, data):
    with Visitor(new_site.url) as first, Visitor(new_site.url) as second:
        assert second.get("/first/wrong").url.path == "/sign-in"
        assert [first.get(new_site.first_link).url.path for _ in range(2)] == ["/", "/"]
        refusal = second.get(new_site.first_link)
        assert refusal.url.path == "/sign-in"
        assert re.search("has been used.*Restart Fanlight", refusal.text, re.DOTALL)
        with Store(data) as store:
            accounts.add(store, "admin", "admin", PASSWORD)
        assert first.get("/").url.path == "/sign-in"
    with serve(Agent(data, Settings()), 0) as site:
        assert site.first_link is None


def test_a_link_checker_or_a_preview_does_not_use_up_the_first_link(new_site):
    with Visitor(new_site.url) as checker, Visitor(new_site.url) as preview, Visitor(new_site.url) as owner:
        assert checker.head(new_site.first_link).status_code == 200
        assert checker.get("/").url.path == "/sign-in"
        second_step = preview.get(new_site.first_link, follow_redirects=False).headers["Location"]
        preview.cookies.clear()
        assert "keeps cookies" in preview.get(second_step).text
        assert owner.get(new_site.first_link).url.path == "/"


@pytest.mark.parametrize("together", [False, True])
def test_a_double_tap_adds_an_account_once_and_signs_nobody_out(new_site, together):
    with Visitor(new_site.url) as owner:
        owner.get(new_site.first_link)
        for name, role in (("ana", "admin"), ("ben", "teacher")):
            answer = tap_twice(owner, "/accounts", together, name=name, role=role, password=PASSWORD)
            assert (answer.status_code, answer.url.path) == (200, "/accounts")
            assert f"Added {name}." in answer.text
        assert "Removed ben." in tap_twice(owner, "/accounts/remove", together, name="ben").text
        assert (
            "is changed" in tap_twice(owner, "/accounts/password", together, old=PASSWORD, password=OTHER_PASSWORD).text
        )
        assert owner.get("/").url.path == "/"
        assert owner.sign_in("ana", OTHER_PASSWORD).url.path == "/"


def test_a_sign_in_form_that_is_sent_again_goes_on_or_keeps_the_name(visit):
    visitor = visit()
    form = visitor.fields_of("/sign-in") | {"name": "admin", "password": PASSWORD}
    assert [visitor.post("/sign-in", data=form).url.path for _ in range(2)] == ["/", "/"]
    stale = visit().post("/sign-in", data=form)
    assert (stale.status_code, 'value="admin"' in stale.text) == (400, True)
    assert "out of date" in visitor.post("/sign-in", data=form | {"name": "viewer"}).text


def test_a_changed_password_ends_other_sign_ins_and_soon_the_old_cookie(visit, admin, monkeypatch):
    monkeypatch.setattr(accounts, "REPEAT_SECONDS", 0)
    elsewhere, copy = visit("admin"), visit()
    copy.cookies.update(admin.cookies)
    admin.submit("/accounts/password", old=PASSWORD, password=OTHER_PASSWORD)
    assert [each.get("/").url.path for each in (admin, elsewhere, copy)] == ["/", "/sign-in", "/sign-in"]


@pytest.mark.parametrize(
    ("name", "password", "fault"), [("Viewer", PASSWORD, "already an account"), ("<b>", "short", "10 to 200")]
)
def test_a_fault_keeps_the_form_but_not_its_password(admin, name, password, fault):
    answer = admin.submit("/accounts", name=name, role="marshal", password=password)
    assert answer.status_code == 400
    assert all(text in words(answer) for text in (fault, f'value="{name}"', 'value="marshal" selected'))
    assert password not in answer.text
    assert "<b>" not in answer.text


def test_other_faults_stay_on_their_page(admin, visit):
    for path, form, fault in (
        ("/accounts/password", {"old": PASSWORD, "password": "short"}, "10 to 200"),
        ("/accounts/password", {"old": "a wrong guess", "password": OTHER_PASSWORD}, "not your present password"),
        ("/accounts/remove", {"name": "admin"}, "last admin"),
        ("/accounts/role", {"account": "admin", "role": "viewer"}, "last admin"),
        ("/accounts/role", {"account": "viewer", "role": "king"}, "A role is one of"),
    ):
        assert re.search(f"{fault}.*Change your password", admin.submit(path, **form).text, re.DOTALL)
    guesser = visit()
    assert all('value="viewer"' in guesser.sign_in("viewer", "wrong").text for _ in range(6))


def test_a_new_role_holds_at_once(visit, cli):
    viewer = visit("viewer")
    cli("accounts", "role", "viewer", "technician")
    assert [viewer.get(path).status_code for path in ("/hits", "/set-up")] == [403, 200]


def test_signing_in_leads_to_the_page_that_was_asked_for_and_never_to_another_site(visit):
    visitor = visit()
    form = visitor.get("/hits?person=blue").url
    assert visitor.submit(form, name="admin", password=PASSWORD).url.raw_path == b"/hits?person=blue"
    for wanted in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        fields = visitor.fields_of("/sign-in") | {"name": "admin", "password": PASSWORD}
        answer = visitor.post("/sign-in", params={"next": wanted}, data=fields, follow_redirects=False)
        assert re.match(r"/(?![/\\\s])", answer.headers["Location"])
