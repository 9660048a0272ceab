"""1,000 doors drain their hits into two hub processes on PostgreSQL behind nginx, while people are being erased.

Meanwhile each hub process is killed, and the database crashes. Each door has its own data folder and the real client,
on a thread in one of a few processes. Each hit has a thumbnail. Give a number to have that many doors.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from timing import report, scratch

from crowds import add_hits, add_people
from fanlight.core.errors import StoreError, SyncError
from fanlight.gallery import erasure
from fanlight.gallery.matchers import Default
from fanlight.store import people
from fanlight.store.database import Store
from fanlight.store.workers import MAX_BACKOFF, backoff
from fanlight.sync import link
from fanlight.sync.client import Client
from postgres import Server, add_settings, open_store
from services import Process, free_port, join
from support import Cli, eventually

DOORS, HITS_EACH, PROCESSES, CALLING = 1000, 500, 4, 8  # CALLING of each process's doors are in a call at any time
STAFF, LEAVERS = [f"staff {number}" for number in range(20)], [f"leaver {number}" for number in range(10)]
FAULTS = ("first hub", "second hub", "first hub", "database", "second hub", "first hub", "second hub")
NGINX = """daemon off; pid nginx.pid; events {{ worker_connections 4096; }}
http {{ access_log off; client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path other;
    uwsgi_temp_path other; scgi_temp_path other; client_max_body_size 16m; client_body_buffer_size 4m;
    upstream hub {{ least_conn; server 127.0.0.1:{1} fail_timeout=1; server 127.0.0.1:{2} fail_timeout=1;
        keepalive 32; }}
    server {{ listen 127.0.0.1:{0}; location / {{
        proxy_pass http://hub; proxy_http_version 1.1; proxy_set_header Connection "";
        proxy_next_upstream error non_idempotent; }} }} }}"""


@contextmanager
def balancer(folder, *ports):
    (folder / "nginx.conf").write_text(("user root;" if os.geteuid() == 0 else "") + NGINX.format(*ports))
    command = [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "/dev/null", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(command) as nginx:
        try:
            yield f"http://127.0.0.1:{ports[0]}"
        finally:
            nginx.terminate()


def sync(folder, matcher):
    """As a running door does it, with the same waits after a failure."""
    failures = 0
    with Store(folder) as store, Client(link.require(folder)) as client:
        while True:
            try:
                client.take_gallery(store, matcher)
                return client.send_hits(store)
            except SyncError:
                time.sleep(backoff(failures := failures + 1, MAX_BACKOFF))


def prepare_doors(hub_folder, url, folders):
    """Each starts as a copy of one that has the gallery. Returns the ids of all their hits."""
    with open_store(hub_folder) as store:
        add_people(store, STAFF + LEAVERS)
    join(hub_folder, first := folders[0].with_name("first"), url, "first")
    sync(first, Default())
    (first / link.FILE).unlink()
    made = set()
    for folder in folders:
        join(hub_folder, shutil.copytree(first, folder), url, folder.name)
        with Store(folder) as store:
            made.update(add_hits(store, STAFF, HITS_EACH, thumbnails=HITS_EACH))
    return made


def patiently(action):
    """Through a restart of the database."""
    while True:
        try:
            return action()
        except StoreError:
            time.sleep(0.2)


def disturb(store, victims, server, hits):
    """The faults and the erasures, spread over the drain. Returns how many faults came before its end."""

    def stored():
        return patiently(lambda: store.db.value("select sum(received) from doors"))

    faults = 0
    for number, leaver in enumerate(LEAVERS):
        eventually(lambda number=number: stored() >= hits * (number + 0.5) / (len(LEAVERS) + 1), 900, pause=0.2)
        patiently(lambda leaver=leaver: people.find(store, leaver) and erasure.erase(store, [leaver]))
        for fault in FAULTS[number : number + 1]:
            faults += stored() < hits
            server.crash() if fault == "database" else victims[fault].kill()
            server.start() if fault == "database" else victims[fault].start()
    eventually(lambda: stored() >= hits, 900, pause=0.2)
    return faults


def start_doors(running, cli, folders):
    program = [sys.executable, __file__, "doors"]
    return [running.enter_context(Process(cli, *folders[at::PROCESSES], program=program)) for at in range(PROCESSES)]


def main(doors):
    ports = [free_port() for _ in range(3)]
    with ExitStack() as running:
        root = running.enter_context(scratch())
        server = running.enter_context(Server(free_port(), shared_buffers="1GB", max_wal_size="2GB"))
        setting, hubs = f"hub.database = '{server.new_database()}'", {}
        for name, port in zip(("first hub", "second hub"), ports[1:], strict=True):
            add_settings(root / name, setting)
            hubs[name] = running.enter_context(Process(cli := Cli(root / name), "hub", "--port", port))
        url = running.enter_context(balancer(root, *ports))
        # In memory, since real doors have disks of their own.
        cards = Path(running.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        made = prepare_doors(cli.data, url, folders := [cards / f"door {number}" for number in range(doors)])
        store, start = running.enter_context(open_store(cli.data)), time.perf_counter()
        herds = start_doors(running, cli, folders)
        faults = disturb(store, hubs, server, len(made))
        took = time.perf_counter() - start
        assert not any(herd.child.wait() for herd in herds), [herd.log for herd in herds]
        assert not any(herd.child.wait() for herd in start_doors(running, cli, folders)), "each door's next sync"
        arrived = store.db.rows("select id, door, sequence from hits join thumbnails on hit = id")
        missed = 0
        for folder in folders:
            with Store(folder) as door:
                missed += len(people.with_ids(door, LEAVERS))
        report(
            doors=len({door for _, door, _ in arrived}),
            hits=len(made),
            lost=len(made - {hit for hit, _, _ in arrived}),
            duplicated=len(arrived) - len({place[1:] for place in arrived}),
            erasures=len(LEAVERS),
            erasures_missed=missed,
            hits_per_s=round(len(made) / took),
            kills_and_crashes=faults,
        )


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    if sys.argv[1:2] == ["doors"]:
        os.nice(5)  # real doors have processors of their own
        with ThreadPoolExecutor(CALLING) as pool:
            list(pool.map(lambda folder, matcher=Default(): sync(Path(folder), matcher), sys.argv[2:]))  # noqa: B008
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else DOORS)
