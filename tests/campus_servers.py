"""What a campus has around a hub: an OpenID Connect provider and a reverse proxy. Both are real, on loopback."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from support import ROOT, eventually

CLIENT_ID, CLIENT_SECRET = "fanlight", "a secret of the client's"


@contextmanager
def _listening(command, port, log):
    def is_up():
        assert child.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as child:
        try:
            eventually(is_up)
            yield
        finally:
            child.terminate()


def provider(port, certificate, callbacks, staff):
    """`staff` has the claims of each name that can sign in."""
    client = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "redirect_uris": callbacks}
    tls = {"certificate": str(certificate), "key": str(certificate.with_suffix(".key"))}
    set_up = json.dumps({"port": port, "client": client, "staff": staff, **tls})
    return _listening(["node", ROOT / "tests/provider/provider.js", set_up], port, certificate.parent / "provider.log")


def nginx(port, certificate, upstream, path=""):
    """With the very lines that the manual gives."""
    (location,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/proxy.md").read_text(), re.DOTALL)
    location = location.replace("http://127.0.0.1:8471/", upstream)
    location = location.replace("Prefix /fanlight;", f'Prefix "{path}";').replace("/fanlight/", f"{path}/")
    folder = certificate.parent / f"nginx-{port}"
    folder.mkdir()
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch}"
        f" server {{ listen 127.0.0.1:{port} ssl; ssl_certificate {certificate};"
        f" ssl_certificate_key {certificate.with_suffix('.key')};\n{location}}} }}"
    )
    command = [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "stderr", "-c", folder / "nginx.conf"]
    return _listening(command, port, folder / "log")
