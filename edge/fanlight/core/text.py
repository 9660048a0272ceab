"""Ids, names and other short texts that users give."""

import unicodedata

MAX_TEXT_LENGTH = 200


def tidy(text: str) -> str:
    """One spelling for text that looks the same: a Mac stores an accent in a file name apart from its letter."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fault_in(text: str) -> str | None:
    """What makes a tidied id or name unfit to keep, if anything does."""
    if not text:
        return "is empty"
    if len(text) > MAX_TEXT_LENGTH:
        return f"is longer than {MAX_TEXT_LENGTH} characters"
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        return "holds a control character or is not UTF-8"
    return None
