"""The API as a college's records system uses it, and its OpenAPI description."""

import httpx
import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from college import College, StillClock, moment
from crowds import record
from fanlight.core.images import to_jpeg
from fanlight.core.roles import User
from fanlight.core.settings_sources import load_settings
from fanlight.demo.cast import id_photo
from fanlight.hub import invitations
from fanlight.hub.hub import Hub
from fanlight.store import accounts, audit, groups, hit_search, people
from fanlight_web.server import serve
from postgres import on_both_databases, open_store

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
PHOTO = to_jpeg(id_photo("grey"), 95)


@pytest.fixture
def store(data):
    with open_store(data, StillClock(moment("03-01 07:00"))) as store:
        College(store).with_classes().at("03-01 09:01")
        invitations.invite(store, "north", (), "http://127.0.0.1:1", load_settings(data).page)
        yield store


@pytest.fixture
def api(store):
    headers = {"Authorization": f"Bearer {accounts.sign_in_external(store, User('sis', ('admin',), 'campus'))}"}
    with (
        serve(Hub(store.folder, load_settings(store.folder), store.clock), 0) as site,
        httpx.Client(base_url=f"{site.url}api/v1", headers=headers, trust_env=False, timeout=60) as client,
    ):
        yield client


def address(api, person):
    (found,) = api.get("/people", params={"id": person}).json()["people"]
    return f"/people/{found['uid']}"


@on_both_databases
def test_a_person_is_found_by_the_college_s_id_and_changed(api, store):
    assert api.get("/people?id=an").json()["people"] == []
    assert api.get("/people?id=").status_code == 400
    groups.assign(store, "bo", ["staff"])
    wanted = {"id": "007", "name": "Ann Lee", "expires": "2031-06-30", "classes": ["Art", "Drama"], "groups": ["staff"]}
    ann = address(api, "ann")
    assert api.patch(ann, json=wanted).json().items() >= wanted.items()
    noted = audit.entries(store, "007")
    assert api.patch(ann, json=wanted).json().items() >= wanted.items()
    assert audit.entries(store, "007") == noted
    assert api.patch(ann, json={"expires": None}).json().items() >= (wanted | {"expires": None}).items()


def test_a_change_with_a_fault_changes_nothing(api):
    before = api.get(ann := address(api, "ann")).json()
    for fault, cause in [
        ({"groups": ["evryone"]}, "did you mean 'everyone'"),
        ({"groups": []}, "at least one group"),
        ({"id": "bo"}, "already has the id"),
        ({"consent": "form sent"}, "not known whether"),
        ({"classes": "Art"}, "as a list"),
        ({"consented": True}, "cannot be changed"),
    ]:
        assert cause in api.patch(ann, json={"name": "New", "expires": "2031-01-01"} | fault).json()["error"]
    assert api.get(ann).json() == before


def test_only_the_deliberate_call_undoes_a_withdrawal(api):
    ann = address(api, "ann")
    said = [api.patch(ann, json={"consent": words}) for words in ("pending", "yes", "no", "pending", "yes")]
    assert [each.json().get("consent_state") for each in said] == ["none", "given", "withdrawn", "withdrawn", None]
    assert api.get(ann).json()["consent_state"] == "withdrawn"
    assert api.post(f"{ann}/consent", data={"consent": "new form"}).json()["consent_state"] == "given"
    api.delete(ann)
    assert "was erased" in api.patch(address(api, "bo"), json={"id": "ann"}).json()["error"]


@on_both_databases
def test_the_api_keeps_to_its_description(api, store, database):
    """Each request is tried with generated values, fitting or not, and then with some that make it succeed."""
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    schema.validate()
    for person in ("blue", "green"):
        record(store, person)
    kept, rejected = (hit.id for hit in hit_search.find(store, hit_search.HitFilter()))
    known = {"uid": people.require(store, "blue").uid, "hit": kept, "kind": "marks", "form": "csv"}
    lesson = {"class": "Maths", "at": "2027-03-01T09:00"}
    good = {
        "api_reject": {"path_parameters": {"hit": rejected}},
        "api_erase": {"path_parameters": {"uid": people.require(store, "plum").uid}},
        "api_enrol": {"body": {"name": "Grey", "consent": "form 12", "photos": [PHOTO]}},
        "api_add_photos": {"body": {"photos": [PHOTO]}},
        "api_search": {"body": {"photos": [PHOTO]}},
        "api_change": {"body": {"name": "Blue"}},
        "api_renew": {"body": {"consent": "form 13"}},
        "api_day_counts": {"query": {"day": "2027-03-01"}},
        "registers_api_lesson_list": {"query": {"since": "2027-03-01"}},
        "registers_api_register": {"query": lesson},
        "registers_api_mark": {"query": lesson | {"mark": "late", "person": ["ann"]}},
    }
    operations = [each.ok() for each in schema.get_all_operations()]
    options = {
        "base_url": str(api.base_url).removesuffix("api/v1/"),
        "headers": {"Authorization": api.headers["Authorization"]},
    }
    for operation in operations:
        in_path = {each.name: known[each.name] for each in operation.path_parameters}
        values = {"path_parameters": in_path} | good.get(operation.definition.raw["operationId"], {})
        response = operation.Case(**values).call_and_validate(checks=CHECKS, **options)
        assert response.status_code < 300, (operation.label, response.text)

    def try_many(operation, mode):
        @hypothesis.settings(
            max_examples=8 if database == "sqlite" else 4, suppress_health_check=hypothesis.HealthCheck
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def check(case):
            if case.body is not None and "uid" in case.path_parameters and case.method != "DELETE":
                case.path_parameters["uid"] = known["uid"]  # or nothing would get past "not on record"
            case.call_and_validate(checks=CHECKS, **options)

        check()

    for operation in operations:
        takes = operation.query or operation.body
        for mode in schemathesis.GenerationMode if takes else [schemathesis.GenerationMode.POSITIVE]:
            try_many(operation, mode)
