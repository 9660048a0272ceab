"""Ids, names and other short texts that users give."""

import re
import unicodedata

from fanlight.core.errors import RecordError

MAX_TEXT_LENGTH = 200
# The letters that Unicode does not take for a plain one with an accent; and apostrophes, which join a word's parts.
_UNACCENTED = str.maketrans(
    dict(zip("øłıđðħŧ", "oliddht", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"} | dict.fromkeys("'’‘ʼ`", "")
)


def tidy(text: str) -> str:
    """One spelling for text that looks the same: a Mac stores an accent in a file name apart from its letter."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def tidy_lines(text: str) -> str:
    """Like `tidy`, for a cell in which a line break may part the items of a list."""
    return "\n".join(filter(None, map(tidy, text.splitlines())))


def items_in(text: str, commas: bool = True) -> list[str]:
    """The different items of a list in one cell or field. A comma within brackets parts nothing."""
    parts = re.split(r"[;|\n]|,(?![^(]*\))" if commas else r"[;|\n]", text)
    return list(dict.fromkeys(filter(None, map(tidy, parts))))


def name_key(name: str) -> str:
    """What two spellings of the name of a class, place, door or teacher have in common. Class ids rest on it."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold().rstrip(".")


def id_key(person: str) -> str:
    """What the spellings of an id have in common after a spreadsheet or a typist: 007123, 7,123 and 7123.0, say."""
    key = re.sub(r'^=?["\']|"$|\s', "", unicodedata.normalize("NFKC", person).casefold())
    if re.fullmatch(r"(\d{1,3}(,\d{3})+|\d+)(\.0+)?", key):
        key = key.partition(".")[0].replace(",", "")
    return re.sub(r"^0+(?=.)|(?<=[^\W\d])[-_./](?=\d)", "", key)


def fault_in(text: str) -> str | None:
    """What makes a tidied id or name unfit to keep, if anything does."""
    if not text:
        return "is empty"
    if len(text) > MAX_TEXT_LENGTH:
        return f"is longer than {MAX_TEXT_LENGTH} characters"
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        return "holds a control character or is not UTF-8"
    return None


def searchable(text: str) -> str:
    """Text as a search compares it: words of plain lower-case letters, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_UNACCENTED)
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", letters))


def checked_text(text: str, what: str) -> str:
    """A tidied id or name, if it is fit to keep. `what` begins the error's sentence, as "The name" does."""
    if fault := fault_in(text := tidy(text)):
        raise RecordError(f"{what} {fault}")
    return text
