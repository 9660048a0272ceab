"""After `fanlight restore`: copies the hits and counts made since the backup out of the database that was set aside.

That one has a newer schema, which this release will not open, so this asks it for the columns of this one.
It is deleted only if all went well. Usage: carry_hits.py DATA_FOLDER
"""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

# Only rows are added to the first three: whatever the failed release did to older ones stays undone.
TABLES = {
    "hits": ("ignore", "person in (select id from main.people)"),
    "thumbnails": ("ignore", "hit in (select id from main.hits)"),
    "outbox": ("ignore", "true"),
    "counts": ("replace", "true"),
    "expression_counts": ("replace", "true"),
    "facts": ("replace", "name = 'last_hit'"),
}


def carry(folder: Path) -> None:
    aside = max(folder.glob("set-aside-*"), key=lambda each: each.stat().st_mtime_ns)
    with closing(sqlite3.connect(folder / "fanlight.db")) as db, db:
        db.execute("pragma synchronous = full")
        db.execute("attach ? as newer", [str(aside / "fanlight.db")])
        for table, (on_conflict, wanted) in TABLES.items():
            columns = ", ".join(f"[{column[1]}]" for column in db.execute(f"pragma main.table_info({table})"))
            rows = f"select {columns} from newer.{table} where {wanted}"
            db.execute(f"insert or {on_conflict} into main.{table} ({columns}) {rows}")
    shutil.rmtree(aside)


if __name__ == "__main__":
    carry(Path(sys.argv[1]))
