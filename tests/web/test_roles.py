"""Every route, for every role."""

import base64
import json
import re
from contextlib import closing

import cv2
import numpy as np
import pytest

from college import HEADER, MATHS, College, StillClock, moment
from crowds import record
from fanlight.agent.agent import Agent
from fanlight.core.roles import PERMISSIONS, ROLES, Permission, User
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.hub import invitations
from fanlight.hub.hub import Hub
from fanlight.store import accounts, classes, doors, hit_search, people
from fanlight.store.database import Store
from fanlight_web.app import create_app
from fanlight_web.faceless import CELLS, GREY, coarse, faceless
from fanlight_web.guard import needed_for
from services import running, standing
from support import ROOT

OPEN = {"static", "monitoring", "signin.form", "signin.first", "campus", "hub_access"}
ANYONES = {"overview.page", "openapi.description", "accounts.page", "accounts.change_password", "signin.sign_out"}
# Written apart from the routes' own declarations: the blueprints and routes beyond which a role must never get.
REACH = {
    "registrar": "people consent attention imports classes api.people_list api.person api.enrol api.withdraw"
    " api.change api.renew api.add_photos api.erase api.search",
    "teacher": "registers registers_api reports classes.page classes.one people.photo",
    "marshal": "onsite",
    "technician": "overview fleet door_settings door_access setup live.overlay api.health api.day_counts",
}
MEMBERS = "Class,ID,Name,Teacher\nMaths,pupil-1,Pupil Own,teacher\nArt,pupil-2,Pupil Other,ana@example.edu\n"
ART = "Art,Room 2,Mon,09:00,10:00,2027-03-01,2027-03-29\n"
START = 202703010900


@pytest.fixture
def store(data):
    """Two classes of one pupil each, who have both been seen. All names and ids hold the word `pupil`."""
    with Store(data, StillClock(moment("03-01 07:00"))) as store:
        for number, role in enumerate(["blue", "amber", *sorted(set(people.ids(store)) - {"blue", "amber"})], 1):
            people.rename(store, role, "name", {1: "Pupil Own", 2: "Pupil Other"}.get(number, "Pupil"))
            people.rename(store, role, "id", f"pupil-{number}")
        (college := College(store)).members(MEMBERS)
        college.timetable(HEADER + MATHS + ART)
        college.at("03-01 09:01")
        for person in ("pupil-1", "pupil-2"):
            record(store, person)
        record(store, None, held_for="pupil-2", thumbnail=id_photo("amber")[:112, :112])
        yield store


def app_of(kind, store):
    if kind is Hub:
        invitations.invite(store, "north", (), "http://127.0.0.1:1", Settings().page)
    return create_app(kind(store.folder, Settings(place="Room 1"), store.clock))


def client_as(app, store, *roles, name=None, email=None):
    """It sends a token, as a program does."""
    token = accounts.sign_in_external(store, User(name or roles[0], roles, "campus", email))
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def every_route(app, store, person="pupil-1", of="Maths"):
    """Each route's endpoint, method and a path that leads to something."""
    hit = next(hit_search.find(store, hit_search.HitFilter.of(store, [person], [], []))).id
    values = {"uid": people.require(store, person).uid, "hit": hit, "class_id": classes.id_of(of), "start": START}
    values |= {"kind": "marks", "form": "csv", "what": "list", "filename": "page.css"}
    for rule in app.url_map.iter_rules():
        path = rule.rule.replace("/doors/<uid>", f"/doors/{door.uid if (door := doors.find(store, 'north')) else 0}")
        path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda part: str(values.get(part[1], 1)), path)
        yield from ((rule.endpoint, method, path) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def is_among(endpoint, names):
    return endpoint in names or endpoint.partition(".")[0] in names


def dump(store):
    return [line for line in store.db.driver.iterdump() if "sessions" not in line]


def test_the_manual_has_the_table_of_permissions():
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)\|$", (ROOT / "docs/staff.md").read_text(), re.MULTILINE)
    documented = {
        name: {role for role, cell in zip(ROLES, cells.split("|"), strict=True) if "yes" in cell}
        for name, cells in rows
    }
    assert documented == PERMISSIONS
    assert set(PERMISSIONS) == set(Permission)


@pytest.mark.parametrize("kind", [Agent, Hub])
def test_every_route_for_every_role(store, kind):
    app = app_of(kind, store)
    app.add_url_rule("/undeclared", "undeclared", lambda: "for admins")
    routes = [route for route in every_route(app, store) if not is_among(route[0], OPEN)]
    assert len(routes) > 60
    clients, before = {role: client_as(app, store, role) for role in ROLES}, dump(store)
    opened = []
    for endpoint, method, path in routes:
        refusal = app.test_client().open(path, method=method)
        assert refusal.status_code == 401 or refusal.location.startswith("/sign-in"), path
        with app.app_context():
            needed = needed_for(endpoint)
        for role, client in clients.items():
            if path.startswith("/sync/"):
                assert client.open(path, method=method).status_code == 401
            elif any(role in PERMISSIONS[permission] for permission in needed):
                opened.append((role, endpoint, method, path))
            else:
                assert client.open(path, method=method).status_code == 403, (role, path)
    assert dump(store) == before
    assert [role for role, endpoint, *_ in opened if endpoint == "undeclared"] == ["admin"]

    for role, endpoint, method, path in opened:
        if role in REACH:
            assert is_among(endpoint, {*ANYONES, *REACH[role].split()}), (role, endpoint)
        assert role != "viewer" or method == "GET" or endpoint in ANYONES, endpoint
        assert role == "admin" or "export" not in endpoint, (role, endpoint)
        # By cookie and with no form's token, so that a change gets past the table and no further.
        with (browser := app.test_client()).session_transaction() as session:
            session["token"] = clients[role].environ_base["HTTP_AUTHORIZATION"].removeprefix("Bearer ")
        with closing(browser.open(path, method=method)) as answer:
            assert answer.status_code not in (401, 403, 500), (role, path)


def test_a_viewer_keeps_what_the_first_release_gave(store):
    viewer, uid = client_as(app_of(Hub, store), store, "viewer"), people.require(store, "pupil-1").uid
    api = [f"/api/v1/{path}" for path in ("health", "counts", "hits", "people", f"people/{uid}", "doors")]
    for path in ("/", "/hits", "/people", f"/people/{uid}", f"/people/{uid}/photo.jpg", "/doors", "/accounts", *api):
        assert viewer.get(path).status_code == 200, path


@pytest.mark.parametrize("kind", [Agent, Hub])
@pytest.mark.parametrize("role", ROLES)
def test_each_role_has_a_home_and_no_link_to_a_closed_page(store, kind, role):
    client = client_as(app_of(kind, store), store, role)
    seen, due = set(), ["/"]
    while due:
        answer = client.get(path := due.pop())
        assert answer.status_code not in (403, 500), path
        text = answer.text if answer.mimetype == "text/html" else ""
        for link in re.findall(r' (?:href|src|data-refresh)="(/[^"]*)"', text):
            if (shape := re.sub(r"[0-9a-f]{32}|\?.*", "", link)) not in seen:
                seen.add(shape)
                due.append(link.replace("&amp;", "&"))
    homes = {"registrar": "/people", "teacher": "/registers", "marshal": "/onsite"}
    assert client.get("/").location == homes.get(role)


def all_that_is_shown(client, routes, queries=("",)):
    """The text of every page and answer that is open to the client, and the paths that give a picture."""
    texts, pictures = [], set()
    for path in (path for endpoint, method, path in routes if method == "GET" and not endpoint.startswith("live.")):
        for query in queries:
            with closing(client.get(path + query)) as answer:
                if answer.mimetype.startswith("image/"):
                    pictures.add(path)
                else:
                    texts.append(answer.get_data().decode(errors="replace"))
    return "".join(texts), pictures


@pytest.mark.parametrize("kind", [Agent, Hub])
def test_a_technician_sees_no_name_and_no_face(store, kind):
    routes = list(every_route(app := app_of(kind, store), store))
    queries = ("", "?door=north", "?name=north")
    shown, pictures = all_that_is_shown(client_as(app, store, "technician"), routes, queries)
    assert (re.findall("(?i).{20}pupil|data:image", shown), pictures) == ([], set())
    shown, pictures = all_that_is_shown(client_as(app, store, "viewer"), routes)
    assert "Pupil" in shown
    assert pictures


def picture_in(data_url):
    return cv2.imdecode(np.frombuffer(base64.b64decode(data_url.partition(",")[2]), np.uint8), cv2.IMREAD_COLOR)


def test_a_technician_s_live_view_has_boxes_but_no_name_or_face_while_an_admin_watches(store):
    agent = Agent(store.folder, Settings())
    app = create_app(agent)

    def events(answer):
        return (json.loads(part[6:]) for part in answer.response if part.startswith(b"data: "))

    with (
        running(agent, standing("blue")),
        closing(client_as(app, store, "admin").get("/live/overlay")) as clear,
        closing(client_as(app, store, "technician").get("/live/overlay")) as hidden,
    ):
        next(event for event in events(clear) if "Pupil Own" in str(event.get("faces")))
        event = next(event for event in events(hidden) if event.get("faces"))
    picture, (x, y, width, height) = picture_in(event["picture"]), event["faces"][0]["box"]
    assert "Pupil" not in str(event["faces"])
    assert max(picture.shape) == max(picture_in(event["tint"]).shape) == CELLS
    rows, columns = picture.shape[:2]
    assert (
        picture[int(y * rows) : int((y + height) * rows), int(x * columns) : int((x + width) * columns)] == GREY
    ).all()
    assert (picture != GREY).mean() > 0.5


@pytest.mark.parametrize("height", [120, 200, 320, 480])
def test_a_face_that_the_pipeline_does_not_know_is_hidden_too(finder, height):
    """Such as one outside the zone that has not moved for a while."""
    photo = id_photo("amber")
    scale = height / finder.in_photo(photo)[0].box.height
    x, y = finder.in_photo(photo)[0].box.centre
    move = np.float32([[scale, 0, 400 - x * scale], [0, scale, 300 - y * scale]])
    scene = cv2.warpAffine(photo, move, (800, 600), borderValue=(60, 90, 40))
    face = finder.in_photo(scene)[0].box.scaled(CELLS / 800).within(coarse(scene))
    assert (faceless(finder, scene, [], None)[face.slices()] == GREY).all()


def test_a_teacher_sees_only_their_own_classes(store):
    app = app_of(Hub, store)
    own, others = list(every_route(app, store)), list(every_route(app, store, "pupil-2", "Art"))
    kinds = ("below", "unseen", "unfinished", "class", "student")
    own += [(each[0], "GET", each[2].replace("marks", kind)) for each in own if "/marks" in each[2] for kind in kinds]
    queries = (
        "",
        "?person=pupil",
        "?person=other",
        "?person=pupil-2",
        "?class=Art",
        "?class=Ar",
        "?class=Maths",
        "?all=yes",
    )
    shown, pictures = all_that_is_shown(client_as(app, store, "teacher"), {*own, *others}, queries)
    assert "Pupil Own" in shown
    assert re.findall("Pupil Other|Room 2|ana@example|mean &#39;Art|mean 'Art", shown) == []
    assert pictures == {f"/people/{people.require(store, 'pupil-1').uid}/photo.jpg"}
    shown, pictures = all_that_is_shown(client_as(app, store, "teacher", name="no classes"), own)
    assert ("Pupil" in shown, pictures) == (False, set())


@pytest.mark.parametrize("roles", [("teacher",), ("viewer", "teacher"), ("registrar", "teacher")])
def test_a_teacher_marks_only_their_own_classes_whatever_else_they_are(store, roles):
    ana = client_as(app_of(Hub, store), store, *roles, name="ana", email="Ana@example.edu")
    for name, person, is_own in (("Art", "pupil-2", True), ("Maths", "pupil-1", False)):
        page, form = (
            f"/registers/{classes.id_of(name)}/{START}",
            {"person": people.require(store, person).uid, "mark": "absent"},
        )
        assert ("Excused" in ana.get(page).text) == is_own
        assert ana.get(page).status_code == (200 if is_own or "viewer" in roles else 404)
        assert ana.post(page, data=form).status_code == (303 if is_own else 404)
        by_api = ana.post("/api/v1/register", data={"class": name, "person": person, "mark": "excused"})
        assert by_api.status_code == (200 if is_own else 400)
        assert (College(store).marks(name).get(person) == "excused") == is_own
    refusals = [
        ana.post("/api/v1/register", data={"class": "Art", "person": id, "mark": "late"}) for id in ("pupil-1", "x")
    ]
    assert refusals[0].json == refusals[1].json


def test_a_registrar_does_not_see_when_someone_was_last_seen(store):
    app, uid = app_of(Hub, store), people.require(store, "pupil-1").uid
    for role, sees in (("registrar", False), ("viewer", True)):
        client = client_as(app, store, role)
        assert ("last_seen" in client.get(f"/api/v1/people/{uid}").json) == sees
        assert ("1 hit" in client.get(f"/people/{uid}").text) == sees
