from fanlight.attendance import membership
from fanlight.gallery import consent, erasure
from fanlight.gallery.importing import Import, Intake
from fanlight.gallery.roster import read_roster
from fanlight.store import people


def take(college, text, **options):
    return Import(college.store, Intake(roster=read_roster(text.encode()), **options)).apply(membership.set_classes)


def test_classes_come_from_each_such_column_and_from_each_of_a_person_s_rows():
    text = (
        'id,Classes,Course,Tutor group\n1,"Maths (set 1, top), Art\nLatin","Law, Politics",10A\n1,Music|Art,,-\n2,,,\n'
    )
    rows = read_roster(text.encode()).rows
    assert rows["1"].classes == ("Maths (set 1, top)", "Art", "Latin", "Law, Politics", "10A", "Music")
    assert rows["2"].classes == ()


def test_a_refuser_goes_on_the_register_and_may_agree_next_term(college):
    for answer, state in (("no", "none"), ("no", "none"), ("yes", "given"), ("no", "withdrawn")):
        take(college, f"id,name,consent,Classes\nnew,Nia,{answer},Maths\nstaff,Sam,no,\n")
        assert people.require(college.store, "new").consent_state == state
        assert college.lines("Maths", "03-01")["new"].why == "no face on record"
    assert people.find(college.store, "staff") is None


def test_a_roster_brings_back_nobody_erased_and_takes_the_retired_off_their_classes(college):
    erasure.erase(college.store, ["cy"])
    consent.withdraw(college.store, "bo")
    take(college, "id,consent,Classes\nann,yes,10A\nbo,yes,10A\ncy,yes,10A\n")
    (tutor_group,) = (each for each in membership.listing(college.store) if each["class"] == "10A")
    assert (tutor_group["members"], people.find(college.store, "cy")) == (2, None)
    take(college, "id,consent,Classes\nann,yes,10A\n", retire=True)
    assert membership.listing(college.store)[0]["members"] == 1
