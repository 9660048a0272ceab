"""People are listed by name, and an id that only stood in for a name follows it."""

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def list_people_by_name(db: Connection) -> None:
    db.define(
        "create index people_by_name on people (search_text, uid)",
        "alter table people add column id_is_name boolean not null default false",
    )
    # A photo's file name gives id and name alike too, but that id is the college's.
    on_the_page = "select person from audit where action = 'enrolled' and actor like '% on the page'"
    db.execute(f"update people set id_is_name = true where id = name and id in ({on_the_page})")
