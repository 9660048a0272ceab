"""The audit log."""

from sqlite_utils import Database

from fanlight.store.migrations.steps import migrations, run


@migrations()
def create_audit(db: Database) -> None:
    run(
        db,
        """create table audit (
            id integer primary key autoincrement,
            time real not null,
            actor text not null,
            action text not null,  -- never holds a name, so that erasing `person` leaves nothing of them
            person text references people on update cascade on delete set null
        )""",
        "create index audit_by_person on audit (person)",
    )
