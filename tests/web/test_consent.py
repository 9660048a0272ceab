"""Consent on the person's page and through the API."""

import re

import pytest

from fanlight.core.images import to_jpeg
from fanlight.demo.cast import id_photo


def photo(role):
    return {"photos": (f"{role}.jpg", to_jpeg(id_photo(role), 90))}


@pytest.fixture
def page(admin):
    return f"/people/{admin.get('/api/v1/people?q=blue').json()['people'][0]['uid']}"


def record(admin, page):
    return admin.get(f"/api/v1{page}").json()


def named(admin):
    return admin.submit("/api/v1/search", photo("blue")).json()["faces"][0]["person"]


def test_the_button_withdraws_at_once_and_new_consent_puts_it_right(admin, page):
    admin.submit(f"{page}/withdraw", note="By <email>")
    assert (named(admin), "By &lt;email&gt;" in admin.get(page).text) == (None, True)
    assert "withdrew" in admin.submit(f"{page}/photos", photo("teal")).text
    admin.submit(f"{page}/consent", decided=admin.fields_of(page)["decided"], consent="form 7")
    history = [(each["state"], each["words"], each["actor"]) for each in record(admin, page)["consent_history"][1:]]
    assert history == [("withdrawn", "By <email>", "admin on the page"), ("given", "form 7", "admin on the page")]
    assert (named(admin), record(admin, page)["delete_faces_at"]) == ("blue", None)


@pytest.mark.parametrize("words", ["withdrawn", "No", "nej"])
def test_a_refusal_typed_as_consent_is_never_taken_for_it(admin, page, words):
    assert admin.submit(f"/api/v1{page}/consent", consent=words).status_code == 400
    assert admin.submit("/people/new", photo("teal"), name="Teal", consent=words, agreed="on").status_code == 400
    admin.submit(f"{page}/consent", decided=admin.fields_of(page)["decided"], consent=words)
    assert (record(admin, page)["consent_state"], named(admin)) == ("withdrawn", None)


def test_a_form_that_was_opened_before_a_withdrawal_does_not_undo_it(admin, page):
    stale = admin.fields_of(page)
    assert admin.submit(f"/api/v1{page}/withdraw").json()["consent_state"] == "withdrawn"
    assert "Nothing was recorded" in admin.submit(f"{page}/consent", decided=stale["decided"], consent="form").text
    admin.submit(page, **stale | {"name": "Navy"})
    assert [record(admin, page)[field] for field in ("name", "consent_state")] == ["Navy", "withdrawn"]


def test_two_admins_each_save_only_what_they_changed(admin, page):
    stale = admin.fields_of(page)
    admin.submit(page, **stale | {"expires": "2001-01-31"})
    admin.submit(page, **stale | {"name": "Navy"})
    assert "someone else has just changed" in admin.submit(page, **stale | {"name": "Azure"}).text
    assert [record(admin, page)[field] for field in ("name", "expires")] == ["Navy", "2001-01-31"]


def test_someone_erased_comes_back_only_by_a_tick_that_works_once(admin, page):
    form = {"name": "Blue", "id": "BLUE", "consent": "form", "agreed": "on"}
    admin.submit(f"{page}/erase")
    refusal = admin.submit("/people/new", photo("blue"), **form)
    assert (refusal.status_code, named(admin)) == (400, None)
    form["renew"] = re.search(r'name="renew" value="([^"]+)"', refusal.text)[1]
    page = admin.submit("/people/new", photo("blue"), **form).url.path
    assert named(admin) == "BLUE"
    admin.submit(f"{page}/erase")
    assert (admin.submit("/people/new", photo("blue"), **form).status_code, named(admin)) == (400, None)
