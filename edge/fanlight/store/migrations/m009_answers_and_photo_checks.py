"""What a site has said of its rosters' wordings, and what has been found to be wrong with its photos."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def add_answers_and_photo_checks(db: Connection) -> None:
    db.define(
        """create table consent_answers (
            kind text not null,
            key text not null,
            text text not null,
            meaning text not null,
            time real not null,
            actor text not null,
            primary key (kind, key)
        )""",
        # `faults` is a JSON list, and null until the photo has been looked at.
        """create table face_checks (
            face integer not null primary key references faces (id) on delete cascade,
            faults text,
            compared boolean not null default false
        )""",
        """create table alike_faces (
            face integer not null references faces (id) on delete cascade,
            other integer not null references faces (id) on delete cascade,
            score real not null,
            primary key (face, other)
        )""",
        "create index alike_faces_by_other on alike_faces (other)",
        # Random uids, in both orders. They refer to nothing, so that they outlast a door's taking its gallery afresh.
        "create table told_apart (person text not null, other text not null, primary key (person, other))",
    )
