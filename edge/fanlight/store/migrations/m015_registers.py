"""Classes, lessons and marks; where each door is, and when it was watching."""

import time

from fanlight.store.connection import Connection
from fanlight.store.migrations.steps import step


@step
def create_registers(db: Connection) -> None:
    # `starts`, `ends` and a member's `since` and `until` are local times, as YYYYMMDDHHMM.
    # `class_id` and `member` are hashes, so neither is a primary key alone, which the database would number.
    db.define(
        """create table classes (
            class_id integer not null unique,
            name text not null primary key,
            code text not null,
            added_at real not null,
            takes_everyone boolean not null
        )""",
        """create table class_teachers (
            class_id integer not null references classes (class_id) on delete cascade,
            teacher text not null,
            source text not null,
            primary key (class_id, teacher)
        )""",
        "create index class_teachers_by_teacher on class_teachers (teacher)",
        """create table class_members (
            member integer not null unique,
            class_id integer not null references classes (class_id) on delete cascade,
            person text not null references people (uid) on update cascade on delete cascade,
            since integer not null,
            until integer not null,
            source text not null,
            primary key (class_id, member)
        )""",
        "create index class_members_by_class on class_members (class_id, since, until, member)",
        "create index class_members_by_person on class_members (person, class_id, since, until, member)",
        """create table lessons (
            class_id integer not null references classes (class_id) on delete cascade,
            starts integer not null,
            ends integer not null,
            places text not null,
            series text not null,
            unmarked integer not null default 0,
            primary key (class_id, starts)
        )""",
        "create index lessons_by_time on lessons (starts, class_id, ends)",
        "create index lessons_unfinished on lessons (starts, class_id, ends) where unmarked > 0",
        """create table marks (
            member integer not null references class_members (member) on delete cascade,
            starts integer not null,
            mark text,
            marked_by text,
            marked_at real,
            camera text,
            seen_at real,
            stayed boolean not null,
            primary key (member, starts)
        )""",
        "create index marks_missed on marks (member, starts, mark) where mark in ('absent', 'excused')",
        "create index marks_by_staff on marks (starts) where marked_by is not null",
        """create table marks_due (
            id integer primary key,
            person text not null references people (uid) on update cascade on delete cascade,
            time real not null,
            withdrawn boolean not null default false,
            due real not null default 0
        )""",
        "create index marks_due_by_time on marks_due (due, id)",
        """create table door_places (
            door text not null,
            by_hub boolean not null,
            since real not null,
            place text not null,
            direction text not null,
            primary key (door, by_hub, since)
        )""",
        """create table door_watches (
            door text not null,
            since real not null,
            until real not null,
            state text not null,
            primary key (door, since)
        )""",
        "create index door_watches_by_end on door_watches (until)",
        "create table door_syncs (door text not null primary key, synced_to real not null)",
    )
    if db.count("counts", "door = ''"):  # a door that has run on a release that kept no such record
        db.insert("door_watches", [{"door": "", "since": 0, "until": time.time(), "state": "unknown"}])
