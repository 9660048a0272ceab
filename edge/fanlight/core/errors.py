"""Every failure that a user can cause or mend. The message is one line that names the cause."""

from typing import Protocol


class _SystemFailure(Protocol):
    """Any error that has the system's words for its cause, as OSError does."""

    @property
    def strerror(self) -> str | None: ...


def reason(error: _SystemFailure) -> str:
    """The system's own words for a failure, to end a message with. Unlike `str(error)`, they hold no path."""
    return str(error.strerror).lower()


class FanlightError(Exception):
    """The root of Fanlight's errors. A `hint` names a command or an option, so only the command line shows it."""

    def __init__(self, *words: object, hint: str | None = None) -> None:
        super().__init__(*words)
        self.hint = hint


class SettingsError(FanlightError):
    """The settings file is unreadable or holds a wrong value."""


class SourceError(FanlightError):
    """A camera, stream or video gives no frames."""


class StoreError(FanlightError):
    """The data folder cannot be read or written."""


class FullError(StoreError):
    """The disk has no room."""


class DamagedError(StoreError):
    """The database is corrupt."""


class SyncError(FanlightError):
    """A hub, broker or webhook cannot be reached or will not take what was sent; or a bundle is refused."""


class UnreachableError(SyncError):
    """The other side is not there, so no record is to blame."""


class TokenError(SyncError):
    """A hub does not take a door's token."""

    WORDS = {
        "unknown": "The hub does not accept this door's token: it is wrong or revoked. Join with a new invitation",
        "replaced": "The hub has made a newer invitation for this door. Join with that one",
        "used": "Another machine has already joined with this invitation. Make one of its own for each door",
        "revoked": "The hub has revoked this door. Join with a new invitation",
    }

    def __init__(self, why: str | None) -> None:
        self.why = why if why in self.WORDS else "unknown"
        super().__init__(self.WORDS[self.why])


class RefusedError(SyncError):
    """The other side will never take this one record."""


class PhotoError(FanlightError):
    """One photo is refused; others may go on."""


class SheetError(FanlightError):
    """A spreadsheet cannot be read, or can be read in more than one way."""


class RosterError(SheetError):
    """A roster cannot be used."""


class RecordError(FanlightError):
    """A person or photo that was asked for is not on record, or a change to one is not allowed."""


class ConsentError(RecordError):
    """Consent cannot be recorded like this: the words are a refusal, or the person withdrew or was erased."""


class RateLimitError(FanlightError):
    """Too many wrong passwords have been tried."""
