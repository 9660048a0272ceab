import io
import zipfile
from datetime import date

import pytest

from fanlight.attendance.class_lists import ListedClass, ListedStudent, read_class_list
from fanlight.core.errors import SheetError

ONE_ROSTER = {
    "manifest.csv": "propertyName,value\noneroster.version,1.1\nfile.enrollments,bulk\n",
    "classes.csv": "sourcedId,status,title,classCode\nc1,,Maths,M1\nc2,,Maths,M2\nc3,,Art,\nc4,tobedeleted,Latin,\n",
    "users.csv": "sourcedId,status,username,givenName,familyName,identifier,email,password\n"
    "u1,,alee,Ann,Lee,007,ann@example.org,secret\nu2,,,Bo,Ng,,,\nt1,,jo,Jo,Day,,jo@example.org,\n",
    "enrollments.csv": "sourcedId,status,classSourcedId,userSourcedId,role,beginDate,endDate\n"
    "e1,,c1,u1,student,2027-01-04,2027-04-01\ne2,,c1,t1,teacher,,\ne3,,c3,u2,student,,\ne4,tobedeleted,c3,u1,student,,\n"
    "e5,,c4,u1,student,,\ne6,,c2,t1,proctor,,\n",
}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(f"export/{name}", text)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Class,Student ID,Name\nMaths,007,Ann Lee\nArt,007,Ann Lee\n",
        "Course;Student;First name;Surname\nMaths;007;Ann;Lee\n\nArt;007;Ann;Lee\n",
        "Class,ID,Name\nMaths,007,Ann Lee\nArt,007,Ann Lee\nＭＡＴＨＳ.,007,Ann Lee\n",
        'ID,Student,Classes\n007,Ann Lee,"Maths, Art"\n',
        'ID,Name,Class\n007,Ann Lee,"Maths\nArt"\n',
    ],
)
def test_each_way_of_writing_a_list_gives_the_same_classes(content):
    ann = [ListedStudent(("007",), "Ann Lee")]
    assert read_class_list(content.encode(), "l") == [ListedClass("Maths", "", ann), ListedClass("Art", "", ann)]


def test_a_one_roster_export_is_read_as_a_zip_or_a_folder(tmp_path):
    for name, text in ONE_ROSTER.items():
        (tmp_path / name).write_text(text)
    ann = ListedStudent(("007", "u1", "alee"), "Ann Lee", date(2027, 1, 4), date(2027, 3, 31))
    for source in (zipped(ONE_ROSTER), tmp_path, tmp_path / "enrollments.csv"):
        assert read_class_list(source, "l") == [
            ListedClass("Maths (M1)", "M1", [ann], {"jo", "jo@example.org"}),
            ListedClass("Maths (M2)", "M2"),
            ListedClass("Art", "c3", [ListedStudent(("u2",), "Bo Ng")]),
        ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Class,Name\nMaths,Ann", "no header row with a class and a student id"),
        (b"Class,ID\nMaths,1.2E+11", "row 2: the spreadsheet has turned an id"),
        (b"Class,ID,Name\nMaths,,Ann", "row 2: the id is empty"),
        (b"Class,ID\n,7", "row 2: the class is empty"),
        (zipped({"users.csv": ""}), "no classes.csv or enrollments.csv"),
        (zipped(ONE_ROSTER | {"manifest.csv": "propertyName,value\nfile.users,delta"}), "ask for a bulk export"),
        (zipped(ONE_ROSTER)[:200], "damaged zip"),
    ],
    ids=range(7),
)
def test_a_list_that_cannot_be_used_says_why(content, cause):
    with pytest.raises(SheetError, match=cause):
        read_class_list(content, "l")
