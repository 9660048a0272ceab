import pytest

from fanlight.core.text import id_key


@pytest.mark.parametrize(
    "spellings",
    [["007123", "7123", "7123.0", "7,123", "'007123", '="007123"', "７１２３"], ["AB12", "ab12", "AB 12", "ab-12"]],
)
def test_spellings_of_one_id_share_a_key(spellings):
    assert len(set(map(id_key, spellings))) == 1


def test_different_ids_do_not():
    ids = ["0", "1-23", "12-3", "123", "1.23", "1230", "A012", "A12"]
    assert len(set(map(id_key, ids))) == len(ids)
