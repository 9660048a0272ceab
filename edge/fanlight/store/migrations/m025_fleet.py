"""What a hub needs to control its doors: their machines, their settings, and whom each was sent."""

import hashlib
import json
import time

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def control_doors(db: Connection) -> None:
    db.define(
        "alter table doors add column uid text not null default ''",
        "alter table doors add column invited_at real not null default 0",
        "alter table doors add column machine text",
        "alter table doors add column groups_sent text not null default '{}'",
        "alter table doors add column exported_at real",
        "alter table doors add column first_series text",
        "alter table doors add column failing_since real",
        "alter table doors add column removed boolean not null default false",
        """create table ended_tokens (
            token_hash text not null primary key,
            door text not null,
            machine text,
            invited_at real not null,
            ended_at real not null,
            revoked boolean not null,
            groups text not null,
            groups_sent text not null,
            revision integer,
            received integer not null default 0,
            erased_at real
        )""",
        "create index ended_tokens_by_door on ended_tokens (door)",
        """create table door_settings (
            door text not null,
            name text not null,
            value text not null,
            primary key (door, name)
        )""",
        """create table count_shares (
            door text not null,
            kind text not null,
            period integer not null,
            series text not null,
            totals text not null,
            primary key (door, period, kind, series)
        )""",
        # For renaming a door. A door's own rows are left out, so they cost it nothing.
        "create index counts_by_door on counts (door) where door != ''",
        "create index expression_counts_by_door on expression_counts (door) where door != ''",
        "alter table memberships add column joined_at real not null default 0",
        "alter table memberships add column left_at real",
        "create index memberships_by_name on memberships (name, current)",
    )
    _describe_old_doors(db)
    if db.value("select 1 from counts where door = '' limit 1"):  # a hub may have these totals, under no series
        db.execute("insert into facts (name, value) values ('count_series', '\"earlier\"')")


def _describe_old_doors(db: Connection) -> None:
    """Record that each existing door was sent all its groups, since nothing says what it was sent."""
    sql = "select name, token_hash, groups, past_groups, added_at, last_contact from doors"
    for name, token_hash, groups, past_groups, added_at, last_contact in db.rows(sql):
        uid = hashlib.sha256(f"{added_at!r} {name}".encode()).hexdigest()[:32]  # the same in each backup
        sent, machine = dict.fromkeys(json.loads(groups) + json.loads(past_groups), time.time()), last_contact and ""
        db.execute(
            "update doors set uid = ?, invited_at = added_at, machine = ?, groups_sent = ?, first_series = ?"
            " where name = ?",
            [uid, machine, json.dumps(sent), last_contact and "earlier", name],
        )
        if not token_hash:  # the first release forgot a revoked token, so this door can never be told
            db.execute(
                "insert into ended_tokens (token_hash, door, machine, invited_at, ended_at, revoked, groups,"
                " groups_sent) values (?, ?, '', ?, ?, true, ?, ?)",
                [uid, name, added_at, last_contact or added_at, groups, json.dumps(sent)],
            )
