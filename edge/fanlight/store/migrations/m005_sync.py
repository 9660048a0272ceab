"""What doors and a hub keep about each other."""

from sqlite_utils import Database

from fanlight.store.migrations.steps import migrations, run

_NOTE = "insert into history (uid) select uid from people where not from_hub and"


@migrations()
def create_sync(db: Database) -> None:
    run(
        db,
        """create table outbox (
            sequence integer primary key autoincrement,
            destination text not null,  -- hub, mqtt or webhook
            kind text not null,  -- hit, withdrawn or alert
            hit text,
            person text,  -- their uid
            record text not null,  -- JSON, whole by itself: it must outlive a person's leaving this door's groups
            lived real not null,
            tries integer not null default 0,
            refused text  -- why the other side will never take it
        )""",
        "create index outbox_in_order on outbox (destination, tries, sequence) where refused is null",
        "create index outbox_by_hit on outbox (hit)",
        # The uids of erased people, photos and hits: random, so they say nothing of anyone. `proof` is the hub's.
        "create table erased (uid text primary key, proof text) without rowid",
        # A former member's row stays, so that the group's doors hear that they left, and late hits are still taken.
        """create table memberships (
            person text not null references people (uid) on update cascade on delete cascade,
            name text not null,
            current integer not null,
            primary key (person, name)
        ) without rowid""",
        # A restored hub uses revisions again, but with other tags.
        """create table history (
            revision integer primary key autoincrement,
            uid text not null,
            tag text not null default (lower(hex(randomblob(8))))
        )""",
        "create index history_by_uid on history (uid, revision)",
        f"create trigger person_changed after update on people begin {_NOTE} uid = new.uid; end",
        f"create trigger face_added after insert on faces begin {_NOTE} id = new.person; end",
        f"create trigger face_removed after delete on faces begin {_NOTE} id = old.person; end",
        f"create trigger group_joined after insert on memberships begin {_NOTE} uid = new.person; end",
        f"create trigger group_changed after update on memberships begin {_NOTE} uid = new.person; end",
        "create trigger erasure after insert on erased when new.proof is null"
        " begin insert into history (uid) values (new.uid); end",
        # At a door: changes that have arrived, until all have.
        "create table arriving (uid text primary key, record text)",
        """create table doors (
            name text primary key,
            token_hash text unique,  -- none once it is revoked
            bundle_key blob not null,
            groups text not null,  -- JSON lists
            past_groups text not null,
            added_at real not null,
            last_contact real,
            report text,  -- JSON: what it last said of itself
            received integer not null default 0,  -- the last of its outbox that was taken
            bundle_stamp text,  -- of its last bundle
            bundle_made_at real not null default 0,
            alerted integer not null default 0
        )""",
    )
