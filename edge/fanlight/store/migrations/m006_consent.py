"""Consent as a state with a history, in place of free text that counted as yes."""

import datetime

from fanlight.core.consent_wording import is_plain_yes, is_refusal
from fanlight.core.text import searchable
from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step

BY_ROSTER = "consent withdrawn by a roster"  # as the first release wrote it in the audit log


@step
def add_consent(db: Connection) -> None:
    db.define(
        "alter table people add column consent_state text not null default 'none'",
        "alter table people add column consent_uid text not null default ''",
        "alter table people add column consent_doubtful boolean not null default false",
        "alter table people add column delete_faces_at real",
        "alter table people add column search_text text not null default ''",
        "create index people_by_consent_uid on people (consent_uid)",
        "create index people_with_faces_to_delete on people (delete_faces_at) where delete_faces_at is not null",
        """create table consent_history (
            person text not null references people (uid) on update cascade on delete cascade,
            time real not null,
            actor text not null,
            state text not null,
            words text not null,
            primary key (person, time)
        )""",
        """create table former_ids (
            person text not null references people (uid) on update cascade on delete cascade,
            hash text not null,
            primary key (person, hash)
        )""",
        # It says nothing of whom the hit named, and is kept as long as the count that it corrects.
        "create table withdrawn_hits (id text not null primary key, quarter_hour integer not null, door text not null)",
        "create index withdrawn_hits_by_time on withdrawn_hits (quarter_hour, door)",
        "create index outbox_by_person on outbox (person)",
    )
    _read_old_wordings(db)


def _read_old_wordings(db: Connection) -> None:
    """A refusal becomes a withdrawal, with no date to delete the faces on. Doubtful wordings are marked for review."""
    by_roster = dict(db.rows("select person, max(time) from audit where action = ? group by person", [BY_ROSTER]))
    ended, revision = set(db.column("select uid from erased")), db.value("select max(revision) from history")
    sql = "select uid, id, name, consent, consented_at, expires, from_hub from people"
    withdrawn = []
    for uid, person, name, words, time, expires, from_hub in db.rows(sql):
        consent_uid = uid[::-1]  # the same in each copy of the data: at the hub, at its doors and in its backups
        history = [] if is_refusal(words) else [(time, "given", words)]
        if not history:
            history.append((time, "withdrawn", words))
        elif consent_uid in ended:
            history.append((time + 1, "withdrawn", "Withdrawn before a rollback"))
        elif person in by_roster and expires and expires <= _day(by_roster[person]):
            history.append((max(by_roster[person], time + 1), "withdrawn", "Withdrawn by a roster"))
        time, state, words = history[-1]
        is_doubtful = not from_hub and (state == "withdrawn" or person in by_roster or not is_plain_yes(words))
        db.execute(
            "update people set consent_state = ?, consent = ?, consented_at = ?, consent_uid = ?,"
            " consent_doubtful = ?, search_text = ? where uid = ?",
            [state, words, time, consent_uid, is_doubtful, searchable(f"{name} {person}"), uid],
        )
        db.execute_many(
            "insert into consent_history (person, actor, time, state, words) values (?, 'an earlier release', ?, ?, ?)",
            [] if from_hub else [(uid, *entry) for entry in history],
        )
        withdrawn += [uid] if state == "withdrawn" else []
    # Doors need to hear only of the withdrawals, and not take the whole gallery again.
    db.execute("delete from history where revision > ? and uid not in ?", [revision or 0, withdrawn])


def _day(time: float) -> str:
    return datetime.date.fromtimestamp(time).isoformat()
