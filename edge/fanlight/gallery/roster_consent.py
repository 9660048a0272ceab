"""What a roster says of each person's consent, and the questions to ask wherever that is not plain."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from fanlight.core.consent_wording import folded, is_pending, is_plain_no, is_plain_yes, is_refusal
from fanlight.core.errors import RosterError
from fanlight.core.text import MAX_TEXT_LENGTH, tidy
from fanlight.gallery.roster import Roster, Row
from fanlight.store.consent_answers import Answer, Kind

MEANINGS: dict[Kind, dict[str, str]] = {
    "heading": {
        "consent": "a yes under it gives consent to be recognised",
        "refusal": "a yes under it refuses or withdraws that consent",
        "ignore": "it is about something else",
    },
    "wording": {
        "yes": "they agree to be recognised",
        "no": "they refuse, which withdraws any consent that they gave",
        "pending": "they have not answered, so they are not named for now",
    },
}
# Matched against the heading's words. A remark in brackets counts, since it may be "(tick to refuse)".
POSITIVE_HEADING = re.compile(
    r"(has |date of )?((parent(al)?|guardian|student|staff|biometrics?|fac(e|ial) recognition|fanlight) )*"
    r"(consent(s|ed)?|agree[sd]|permission|opt(ed)? ?in)( (given|granted|received|obtained|signed|status|date))?"
    r"( (y n|yes (or )?no|true false|given or refused))?"
)
Meaning = Literal["yes", "no", "pending"]


@dataclass(frozen=True)
class Question:
    """A heading or a wording that someone must explain before a roster is used."""

    kind: Kind
    text: str  # as it first occurs
    count: int  # of rows that have the wording, or that have anything under the heading

    @property
    def meanings(self) -> dict[str, str]:
        """The possible answers, each with what it stands for."""
        return MEANINGS[self.kind]

    def as_json(self) -> dict[str, Any]:
        return {"question": self.kind, "text": self.text, "count": self.count, "meanings": list(self.meanings)}


@dataclass(frozen=True)
class Verdict:
    """What a row says of consent, and in which words."""

    meaning: Meaning
    words: str


def answer(text: str, meaning: str) -> Answer:
    """Someone's word on a heading or a wording. Each kind has its own meanings, so the meaning tells which it is."""
    text, meaning = tidy(text), meaning.strip().lower()
    if not (kinds := [kind for kind in MEANINGS if meaning in MEANINGS[kind]]) or not text:
        choices = "; ".join(f"a {kind} means {', '.join(meanings)}" for kind, meanings in MEANINGS.items())
        raise RosterError(f"{text!r} cannot mean {meaning!r}: {choices}")
    if kinds == ["wording"] and (plain := _plain_meaning(text)) not in (None, meaning):
        raise RosterError(f"{text!r} always means {plain}; if that is wrong, change it in the roster")
    return Answer(kinds[0], folded(text), text, meaning)


def _plain_meaning(cell: str) -> Meaning | None:
    return "pending" if is_pending(cell) else "yes" if is_plain_yes(cell) else "no" if is_refusal(cell) else None


def meaning_of(words: str, answers: Iterable[Answer]) -> str | None:
    """What one wording by itself plainly means, or has been said to mean."""
    said = {each.key: each.meaning for each in answers if each.kind == "wording"}
    return _plain_meaning(words) or said.get(folded(words))


class RosterConsent:
    """A roster read by the site's answers, of which a later one overrides an earlier."""

    def __init__(self, roster: Roster, answers: Iterable[Answer]) -> None:
        self._roster = roster
        self._answers = {(each.kind, each.key): each.meaning for each in answers}
        self.consulted: set[tuple[Kind, str]] = set()  # the kinds and keys that this roster needs answers for
        self._columns = {heading: self._heading_meaning(heading) for heading in roster.consent_headings}
        self._cells = {
            heading: {cell: self._cell_meaning(heading, cell) for cell in self._counts(heading)}
            for heading, meaning in self._columns.items()
            if meaning in ("consent", "refusal")
        }

    @property
    def gives_consent(self) -> bool:
        """Whether any column says who consents."""
        return "consent" in self._columns.values()

    @property
    def unused_columns(self) -> list[str]:
        return self._roster.unused_columns + [title for title, meaning in self._columns.items() if meaning == "ignore"]

    @cached_property
    def questions(self) -> list[Question]:
        """What must be asked: headings, then wordings with the commonest first. An answer may raise more."""
        headings = [
            Question("heading", heading, sum(count for cell, count in self._counts(heading).items() if cell))
            for heading, meaning in self._columns.items()
            if meaning is None
        ]
        wordings: dict[str, Question] = {}
        for heading, meanings in self._cells.items():
            for cell, count in self._counts(heading).items():
                if meanings[cell] is None:
                    key = folded(text := self._wording(heading, cell))
                    asked = wordings.get(key) or Question("wording", text, 0)
                    wordings[key] = replace(asked, count=asked.count + count)
        return headings + sorted(wordings.values(), key=lambda question: -question.count)

    def verdict(self, row: Row) -> Verdict | None:
        """What a row says of consent, or None if the roster does not say.

        A no in any column outweighs the rest, and doubt outweighs a yes.
        """
        for wanted in ("no", "pending", "yes"):
            for heading, meanings in self._cells.items():
                # Not to have refused is not to have consented.
                counts = wanted != "yes" or self._columns[heading] == "consent"
                if counts and (meanings[cell := row.consent[heading]] or "pending") == wanted:
                    return Verdict(wanted, _fit_to_keep(self._wording(heading, cell) or "Left empty in a roster"))
        return None

    def _counts(self, heading: str) -> Counter[str]:
        return Counter(row.consent[heading] for row in self._roster.rows.values())

    def _look_up(self, kind: Kind, text: str) -> Any:
        self.consulted.add(key := (kind, folded(text)))
        return self._answers.get(key)

    def _heading_meaning(self, heading: str) -> str | None:
        """What a heading means, if that is known.

        Of several positive headings only "Consent" itself is plain: the others may be for a form's date.
        """
        positive = [each for each in self._roster.consent_headings if POSITIVE_HEADING.fullmatch(_words(each))]
        is_plain = positive == [heading] or _words(heading) == "consent"
        return self._look_up("heading", heading) or ("consent" if is_plain else None)

    def _cell_meaning(self, heading: str, cell: str) -> Meaning | None:
        if self._columns[heading] == "consent":
            return _plain_meaning(cell) or self._look_up("wording", cell)
        if not cell.strip("-") or is_plain_no(cell):
            return "yes"
        return "no" if is_plain_yes(cell) else self._look_up("wording", self._wording(heading, cell))

    def _wording(self, heading: str, cell: str) -> str:
        """A cell's wording, as it is asked about.

        Under a heading for refusals the heading is part of it, since an x there is not an x under Consent.
        """
        return cell if self._columns[heading] == "consent" else f"{heading}: {cell}"


def _words(heading: str) -> str:
    """A text's words and its symbols, which may be a cross, without its punctuation."""
    return tidy(re.sub(r"[-_/?:*.,()\[\]]", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))).lower()


def _fit_to_keep(words: str) -> str:
    words = "".join(filter(str.isprintable, words))
    return words if len(words) <= MAX_TEXT_LENGTH else words[: MAX_TEXT_LENGTH - 1] + "…"
