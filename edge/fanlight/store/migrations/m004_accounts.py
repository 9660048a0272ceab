"""Who may sign in."""

from sqlite_utils import Database

from fanlight.store.migrations.steps import migrations, run


@migrations()
def create_accounts(db: Database) -> None:
    run(
        db,
        "create table accounts (name text primary key collate nocase, role text not null, password_hash text not null)",
        """create table sessions (
            token_hash text primary key,
            account text references accounts on delete cascade,  -- none for the first start's link
            expires real  -- never, for a program's token
        )""",
    )
