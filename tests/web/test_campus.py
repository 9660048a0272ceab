"""Campus sign-in against a real provider, and the page behind a real nginx."""

import re
import ssl
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from urllib.parse import urljoin

import httpx
import pytest
from playwright.sync_api import expect

import campus_servers
from authorities import certificate, issued
from browsers import press, sign_in
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.errors import FanlightError, SettingsError
from fanlight.core.settings import OidcSettings, PageSettings, RoleGroups, Settings
from fanlight.core.settings_sources import load_settings
from fanlight.hub import invitations
from fanlight.hub.hub import Hub
from fanlight.store import accounts, audit
from fanlight.sync.client import Client
from fanlight_web.oidc import user_from
from fanlight_web.server import serve
from postgres import on_both_databases, open_store
from services import PASSWORD, Visitor, free_port, running, standing, words

STAFF = {
    "ana": {"groups": ["it"]},
    "ben": {"groups": ["records", "wardens", "chess"]},
    "cy": {"groups": ["students", "admin", "IT"]},
    "dee": {},
    "admin": {"groups": ["wardens"]},
}
GROUPS = RoleGroups(admin=("it",), registrar=("records",), marshal=("wardens",))


class Campus:
    """A provider, and an nginx that passes /fanlight on to one port."""

    def __init__(self, folder, running):
        self.authority = certificate(folder, "campus")
        self.certificate, self.upstream = issued(self.authority), free_port()
        provider, proxy = free_port(), free_port()
        self.url = f"https://127.0.0.1:{proxy}/fanlight"
        running.enter_context(
            campus_servers.provider(provider, self.certificate, [f"{self.url}/sign-in/campus/callback"], STAFF)
        )
        running.enter_context(
            campus_servers.nginx(proxy, self.certificate, f"http://127.0.0.1:{self.upstream}/", "/fanlight")
        )
        self.page = PageSettings(url=self.url, proxies=("127.0.0.1",))
        issuer = f"https://127.0.0.1:{provider}"
        self.oidc = OidcSettings(
            issuer, campus_servers.CLIENT_ID, campus_servers.CLIENT_SECRET, ca=str(self.authority), roles=GROUPS
        )

    def hub(self, data, **oidc):
        return serve(
            Hub(data, replace(load_settings(data), page=self.page, oidc=replace(self.oidc, **oidc))), self.upstream
        )

    def visitor(self, address="127.0.0.1"):
        trust = ssl.create_default_context(cafile=self.authority)
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        return Visitor(self.url, transport=httpx.HTTPTransport(verify=trust, local_address=address))


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    with ExitStack() as running:
        yield Campus(tmp_path_factory.mktemp("campus"), running)


@pytest.fixture
def store(data):
    with open_store(data) as store:
        accounts.add(store, "admin", "admin", PASSWORD)
        yield store


def answer_for(visitor, name, start="/sign-in/campus"):
    """Sign in at the provider. Returns the address to which it sends the browser back."""
    at_provider = visitor.get(start)
    at_provider = visitor.post(at_provider.url, data={"prompt": "login", "login": name, "password": "any"})
    step = visitor.post(at_provider.url, data={"prompt": "consent"}, follow_redirects=False)
    while "/callback" not in step.headers["Location"]:
        step = visitor.send(step.next_request, follow_redirects=False)
    return step.headers["Location"]


@on_both_databases
def test_groups_give_roles_and_no_role_gives_nothing(college, store):
    paths = ("/api/v1/people", "/api/v1/hits", "/audit")
    allowed = {"ana": [200, 200, 200], "ben": [200, 403, 403], "admin": [403] * 3, "cy": [401] * 3, "dee": [401] * 3}
    with college.hub(store.folder):
        for name, statuses in allowed.items():
            with college.visitor() as visitor:
                landing = visitor.get(answer_for(visitor, name))
                assert ("has no role" in landing.text) == (401 in statuses)
                assert [visitor.get(path, headers={"Sec-Fetch-Mode": "cors"}).status_code for path in paths] == statuses
    noted = {(each.actor, each.action) for each in audit.entries(store)}
    assert ("ben (campus) on the page", "signed in as registrar and marshal from 127.0.0.1") in noted
    assert ("cy (campus) on the page", "sign-in refused for want of a role from 127.0.0.1") in noted


@on_both_databases
def test_each_step_of_a_sign_in_may_reach_another_process(college, store):
    with college.visitor() as ana:
        with college.hub(store.folder):
            answer = answer_for(ana, "ana", "/sign-in/campus?next=/hits")
        with college.hub(store.folder):
            assert ana.get(answer).url.path == "/fanlight/hits"
        with college.hub(store.folder):
            assert ana.get(answer).url.path == "/fanlight/"
            ana.submit("/sign-out")
            assert ana.get("/").url.path == "/fanlight/sign-in"


def test_an_answer_counts_only_in_the_browser_that_asked(college, store):
    with college.hub(store.folder), college.visitor() as ana, college.visitor() as other:
        answer = answer_for(ana, "ana")
        assert "another browser" in other.get(answer).text
        assert ana.head(answer).status_code == 400
        assert "cancelled or refused" in ana.get(re.sub("code=[^&]+", "code=wrong", answer)).text
        assert [each.get("/").url.path for each in (ana, other)] == ["/fanlight/sign-in"] * 2


def test_local_accounts_remain_apart_and_an_admin_can_end_a_sign_in(college, store):
    with college.hub(store.folder), college.visitor() as namesake, college.visitor() as admin:
        namesake.get(answer_for(namesake, "admin"))
        assert namesake.submit("/accounts/password", old=PASSWORD, password="another long phrase").status_code == 400
        assert admin.sign_in("admin").url.path == "/fanlight/"
        assert "marshal, through the campus" in admin.get("/accounts").text
        assert admin.submit("/accounts/sign-out", name="admin").url.path == "/fanlight/accounts"
        assert namesake.get("/accounts").url.path == "/fanlight/sign-in"


def test_a_provider_that_fails_is_explained_and_local_accounts_still_work(college, store, caplog):
    for fault, cause in (({"ca": None}, "oidc.ca"), ({"issuer": f"https://127.0.0.1:{free_port()}"}, "refused")):
        with college.hub(store.folder, **fault), college.visitor() as visitor:
            assert "the log says why" in words(visitor.get("/sign-in/campus"))
            assert cause in caplog.records[-1].getMessage()
            assert visitor.sign_in("admin").url.path == "/fanlight/"
    with college.hub(store.folder, client_secret="a wrong secret"), college.visitor() as visitor:
        assert "invalid_client" in visitor.get(answer_for(visitor, "ana")).text
    assert "a wrong secret" not in caplog.text


def test_claims_as_providers_give_them():
    settings, claims = (
        OidcSettings("https://id.example.edu", "id", roles=GROUPS),
        {"preferred_username": "ana", "email": "ana@example.edu"},
    )
    for name, given in (
        ("groups", {"groups": "it"}),
        ("realm_access.roles", {"realm_access": {"roles": ["it"]}}),
        ("https://example.edu/groups", {"https://example.edu/groups": ["it"]}),
    ):
        assert user_from(claims | given, replace(settings, groups_claim=name)).roles == ("admin",)
    assert [user_from(claims | {"groups": odd}, settings).roles for odd in ("visit", {"it": 0}, 7, None)] == [()] * 4
    assert [user_from(claims | {"email_verified": said}, settings).email for said in (True, "false", None)] == [
        "ana@example.edu",
        None,
        None,
    ]
    with pytest.raises(FanlightError, match="oidc.name_claim"):
        user_from({"groups": ["it"]}, settings)


@contextmanager
def trusting(browser):
    with browser.new_context(ignore_https_errors=True, viewport={"width": 360, "height": 740}) as context:
        context.route(re.compile(r"^(?!https://127\.0\.0\.1:)"), lambda route: route.abort())  # the provider's fonts
        yield context.new_page()


def test_campus_sign_in_in_a_browser(college, data, browser):
    with college.hub(data) as site, trusting(browser) as page:
        assert (site.url, site.first_link) == (f"{college.url}/", None)
        page.goto(f"{college.url}/people")
        press(page, "Use your campus account", "link")
        page.locator("[name=login]").fill("ben")
        page.locator("[name=password]").fill("any")
        press(page, "Sign-in")
        press(page, "Continue")
        expect(page).to_have_url(f"{college.url}/people")
        expect(page.locator("img.face").first).not_to_have_js_property("naturalWidth", 0)


def test_the_live_view_comes_through_the_proxy(college, store, browser):
    agent = Agent(store.folder, Settings(page=college.page))
    with serve(agent, college.upstream), running(agent, standing("blue")), trusting(browser) as page:
        sign_in(page, f"{college.url}/")
        expect(page.locator(".mark.known")).to_contain_text("blue")


@pytest.mark.parametrize("kind", [Hub, Agent])
def test_every_address_on_every_page_keeps_to_the_path(college, store, kind):
    record(store, "blue")
    with serve(kind(store.folder, Settings(page=college.page)), college.upstream), college.visitor() as admin:
        assert "Secure; HttpOnly; Path=/fanlight" in admin.sign_in("admin").history[0].headers["Set-Cookie"]
        seen, due = set(), [f"{college.url}/", f"{college.url}/no-such-page"]
        while due:
            answer = admin.get(url := due.pop())
            assert (answer.status_code == 404) == url.endswith("no-such-page"), url
            text = answer.text if "html" in answer.headers["Content-Type"] else ""
            for attribute, address in re.findall(r' (href|src|action|data-\w+)="(/[^"]*)"', text):
                assert address.startswith("/fanlight/"), (url, address)
                if attribute in ("href", "src") and (path := address.partition("?")[0]) not in seen:
                    seen.add(path)
                    due.append(urljoin(url, address.replace("&amp;", "&")))
        assert len(seen) > 20


def test_forwarded_headers_count_only_from_a_named_proxy(college, store):
    claimed = {"X-Forwarded-For": "192.0.2.1"}
    with college.hub(store.folder), college.visitor("127.0.0.2") as guesser, college.visitor("127.0.0.3") as owner:
        guesser.headers.update(claimed)
        assert [guesser.sign_in("admin", "wrong").status_code for _ in range(6)][-2:] == [401, 429]
        assert owner.sign_in("admin").url.path == "/fanlight/"
        upstream = f"http://127.0.0.1:{college.upstream}"
        with Visitor(upstream, transport=httpx.HTTPTransport(local_address="127.0.0.4")) as direct:
            direct.headers.update(claimed | {"X-Forwarded-Prefix": "/elsewhere", "X-Forwarded-Proto": "https"})
            assert direct.sign_in("admin").url.path == "/"
        with Visitor(upstream) as proxy:
            for headers, fault in (
                ({"X-Forwarded-Host": "192.0.2.7"}, "HTTPS"),
                ({"X-Forwarded-Prefix": "//other.example"}, "must be a path"),
                ({"X-Forwarded-Host": "other.example", "X-Forwarded-Proto": "https"}, "page.names"),
            ):
                assert fault in proxy.get("/sign-in", headers=headers).text
            proxy.headers["X-Forwarded-For"] = "192.0.2.1, 192.0.2.2, 127.0.0.1"
            proxy.sign_in("admin")
    addresses = {each.action.partition(" from ")[2] for each in audit.entries(store)} - {""}
    assert addresses == {"127.0.0.2", "127.0.0.3", "127.0.0.4", "192.0.2.2"}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('oidc.issuer = "http://id.example.edu"', "oidc.issuer: give an HTTPS address"),
        ('oidc.issuer = "https://id.example.edu"', "oidc.client_id"),
        ('oidc.roles.teachers = ["staff"]', "did you mean 'oidc.roles.teacher'"),
        ('page.proxies = ["proxy.example.edu"]', "page.proxies: give IP addresses"),
        ('page.url = "apps.example.edu"', "page.url: give an HTTPS address"),
    ],
)
def test_wrong_settings_are_named(tmp_path, text, fault):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(SettingsError, match=fault):
        load_settings(tmp_path)


def test_a_door_syncs_through_the_proxy(college, store, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(college.authority))
    with college.hub(store.folder), college.visitor() as admin:
        admin.sign_in("admin")
        assert (url := admin.fields_of("/doors")["url"]) == college.url
        with Client(invitations.invite(store, "north", (), url, college.page)) as client:
            client.greet()
