"""What an import may do to consent, and what it never may."""

import csv

import pytest

from fanlight.core.errors import RosterError
from fanlight.core.settings import Settings
from fanlight.demo.cast import id_photo
from fanlight.gallery import consent, erasure
from fanlight.gallery.consent import NewPerson
from fanlight.gallery.gallery import Gallery
from fanlight.gallery.portraits import take_portrait
from fanlight.gallery.roster_consent import answer
from fanlight.store import consent_answers, consent_history, groups, people
from postgres import on_both_databases
from support import ENROLLED, SHARED, another_photo, needs_shared


def states(store):
    return {person.id: person.consent_state for person in people.listing(store)}


def asked(work):
    return [(question.kind, question.text, question.count) for question in work.questions]


def test_plain_cells_need_no_question_and_only_a_yes_is_named(run, store, finder):
    roster = "id,consent\namber,✓\nblue,Parent said no\ncoral,pending\ngreen,\nplum,nej\nteal,14/09/2026\nolive,No"
    changes, photos = run(roster, {"teal.jpg": "teal", "olive.jpg": "olive"})
    assert changes == {"blue": "withdrawn", "coral": "lapsed", "green": "lapsed", "plum": "withdrawn", "teal": "gained"}
    assert photos == ["teal", "the roster records no consent for olive"]
    gallery = Gallery(store, Settings())
    probes = (
        gallery.matcher.probe(take_portrait(finder, id_photo(role)).crop) for role in [*ENROLLED, "teal", "olive"]
    )
    assert {gallery.match(probe).person for probe in probes} == {"amber", "teal", None}


@needs_shared
def test_the_reported_answers(job, run, store):
    with (SHARED / "data/reported/consent-answers.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows):
        consent.add(store, NewPerson(f"p{number}", None))
        if not job(roster := f"id,consent\np{number},{row['answer']}").questions:
            run(roster)
        assert people.require(store, f"p{number}").may_be_named == (row["named without asking"] == "yes"), row


def test_each_other_wording_is_asked_once_and_nothing_changes_until_all_are_answered(job, store):
    roster = "id,name,consent\namber,New,Form 7 of 1 May 2026\nblue,,form 12 of 2026-06-30\ncoral,,Form sent\ngreen,,no"
    before, work = people.listing(store), job(roster, means={"FORM 1 of 2.2.2020": "yes"})
    assert asked(job(roster)) == [("wording", "Form 7 of 1 May 2026", 2), ("wording", "Form sent", 1)]
    with pytest.raises(RosterError, match="Form sent"):
        work.apply()
    assert (people.listing(store), consent_answers.listing(store)) == (before, [])
    work.add_answers([answer("form sent", "pending"), answer("not in the roster", "yes")])
    work.apply()
    assert states(store) == dict.fromkeys(ENROLLED, "given") | {"coral": "none", "green": "withdrawn"}
    assert people.require(store, "blue").consent == "form 12 of 2026-06-30"
    assert (len(consent_answers.listing(store)), job(roster).questions) == (2, [])


@on_both_databases
def test_a_remembered_answer_can_be_overridden(run):
    run("id,consent\nblue,Form sent", means={"Form sent": "yes"})
    assert run("id,consent\nblue,Form sent", means={"Form sent": "pending"})[0] == {"blue": "lapsed"}
    assert run("id,consent\namber,Form sent")[0] == {"amber": "lapsed"}


@pytest.mark.parametrize(("text", "meaning"), [("Parent said no", "yes"), ("", "yes"), ("tbc", "yes"), ("x", "maybe")])
def test_no_answer_turns_a_plain_cell_into_a_yes(text, meaning):
    with pytest.raises(RosterError):
        answer(text, meaning)


def test_only_a_plainly_positive_heading_is_used_unasked(job):
    plain = ["Consent", "Consent given?", "Parental consent (Y/N)", "AGREED", "opt_in", "ConsentDate", "Permission"]
    others = ["Do not consent", "Consent not given", "Consent (tick to refuse)", "Opted out?", "No consent", "Objects"]
    others += [
        "Consent withdrawn",
        "Marketing consent",
        "Consent ❌",
        "Consent expired",
        "Do not enrol",
        "Einwilligung",
    ]
    assert [title for title in plain + others if job(f"id,{title}\nblue,yes").questions] == others


def test_under_a_heading_for_refusals_a_yes_refuses_and_the_rest_are_left_alone(job, run):
    roster, means = "id,Do not consent\namber,yes\nblue,no\ncoral,\ngreen,x\nteal,no", {"Do not consent": "refusal"}
    assert asked(job(roster)) == [("heading", "Do not consent", 4)]
    assert asked(job(roster, means=means | {"x": "yes"})) == [("wording", "Do not consent: x", 1)]
    assert run(roster, means=means | {"Do not consent: x": "no"})[0] == {"amber": "withdrawn", "green": "withdrawn"}
    with pytest.raises(RosterError, match="who consents"):
        run(roster, {"teal.jpg": "teal"})
    assert run(roster, {"teal.jpg": "teal"}, statement="form B")[0] == {"teal": "gained"}


def test_a_no_in_one_column_outweighs_a_yes_in_another(run):
    roster = "id,Consent,Withdrawn on,Trip consent\namber,yes,2026-10-01,yes\nblue,yes,,no\ncoral,,,yes"
    changes, _ = run(roster, means={"Withdrawn on": "refusal", "Trip consent": "ignore"})
    assert changes == {"amber": "withdrawn", "coral": "lapsed"}


@pytest.mark.parametrize(
    "roster", ["id,consent,expires\namber,yes,2099-06-30\nblue,yes,2099-06-30", "id\namber\nblue", None]
)
def test_an_old_import_undoes_no_withdrawal_and_no_erasure(run, store, roster):
    consent.withdraw(store, "amber")
    erasure.erase(store, ["blue"])
    names = [
        "amber.jpg",
        "blue.jpg",
        "AMBER.jpg",
        "0blue.jpg",
        "amber (1).jpg",
        "blue_2.jpg",
        "blue/a.jpg",
        "9b/blue.jpg",
    ]
    changes, _ = run(roster, {name: "blue" if "blue" in name else "amber" for name in names}, statement="old form")
    assert changes == {}
    assert states(store) == {"amber": "withdrawn", "coral": "given", "green": "given", "plum": "given"}


def test_the_roster_says_who_stays_out_and_new_consent_lets_them_in(job, run, store):
    erasure.erase(store, ["blue"])
    assert job("id,consent\nblue,yes").preview().still_ended == ["blue"]
    consent.renew(store, NewPerson("blue", "new form"))
    assert run("id,consent\nblue,yes", {"blue.jpg": "blue"})[1] == ["blue"]


@on_both_databases
def test_an_id_that_a_spreadsheet_changed_can_lose_consent_but_not_gain_it(job, run, store):
    for role, person in {"amber": "007123", "blue": "AB12", "coral": "0055", "green": "G2"}.items():
        people.rename(store, role, "id", person)
    changes, _ = run("id,consent\n7123,No\nab12,No\n55.0,pending\ngreen,no")
    assert changes == {"007123": "withdrawn", "AB12": "withdrawn", "0055": "lapsed", "G2": "withdrawn"}
    diff = job("id,consent\n55,yes").preview()
    assert (diff.updates, diff.misspelt, diff.left) == ([], {"55": "0055"}, ["plum"])


def test_a_like_id_is_someone_else_if_the_names_say_so_and_otherwise_may_not_contradict(run, store):
    people.rename(store, "blue", "name", "Ann Lee")
    assert run("id,name,consent\nBLUE,Sam Roe,no")[0] == {}
    with pytest.raises(RosterError, match="rows 2 and 3 say different things"):
        run("id,consent\namber,yes\nAmber,no")


def test_groups_and_names_never_touch_consent(run, store, id_photos):
    run("id,consent\namber,no\nblue,pending")
    held = people.listing(store)
    before = [consent_history.of(store, person.uid) for person in held]
    for statement in (None, "to join the lab"):
        assert run("id,name\namber,A\nblue,B\ncoral,C", statement=statement, groups=("lab",))[0] == {}
    run(None, {"blue.jpg": "blue", "coral.jpg": another_photo("coral")}, statement="again", groups=("gym",))
    assert [consent_history.of(store, person.uid) for person in held] == before
    assert (people.require(store, "coral").name, groups.of(store, held[2])) == ("C", ["everyone", "gym", "lab"])


def test_an_expiry_date_is_reported_as_a_loss_or_a_gain(run):
    assert run("id,expires\nblue,2001-01-31")[0] == {"blue": "expired"}
    assert run("id,expires\nblue,2099-01-31")[0] == {"blue": "gained"}


def test_a_long_wording_is_cut_to_what_a_door_takes(run, store):
    words = "Signed " + "at length " * 40
    run(f"id,consent\nblue,{words}", means={words: "yes"})
    assert len(people.require(store, "blue").consent) == 200
