"""What a door knows of its hub. It lies beside the database, so that it outlives a damaged one."""

import base64
import hmac
import json
import secrets
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from fanlight.core.addresses import is_safe_url
from fanlight.core.errors import RecordError, SyncError, reason
from fanlight.core.files import replace_file

FILE = "hub.json"
MACHINE_FILE = "machine.key"
PREFIX = "fanlight1-"


@dataclass(frozen=True)
class Link:
    """How one door reaches its hub, and proves who it is."""

    hub: str  # its random id
    url: str
    door: str
    token: str = field(repr=False)
    bundle_key: str = field(repr=False)
    certificate: str | None = field(repr=False)  # pinned, if it is self-signed
    uid: str | None = None  # the door's, which outlives its name

    def for_machine(self, folder: Path) -> "Link":
        """The invitation as one machine holds it. The secret that ends its token tells the hub which machine calls."""
        if not (path := folder / MACHINE_FILE).exists():
            replace_file(path, secrets.token_bytes(32))
        secret = hmac.digest(path.read_bytes(), self.hub.encode(), "sha256").hex()
        return replace(self, token=f"{split_token(self.token)[0]}.{secret}")

    def as_invitation(self) -> str:
        return PREFIX + base64.urlsafe_b64encode(json.dumps(asdict(self)).encode()).decode()


def split_token(token: str) -> tuple[str, str]:
    """The invitation's token, and the machine's secret. A door that joined under the first release has none."""
    invited, _, secret = token.partition(".")
    return invited, secret


def _parse(content: bytes) -> Link:
    from pydantic import TypeAdapter

    link = TypeAdapter(Link).validate_json(content)
    if not is_safe_url(link.url) or not link.token.isascii() or len(bytes.fromhex(link.bundle_key)) != 32:
        raise ValueError
    return link


def from_invitation(text: str) -> Link:
    try:  # a mail program may have broken the line
        return _parse(base64.urlsafe_b64decode("".join(text.split()).removeprefix(PREFIX)))
    except ValueError as error:
        raise SyncError("That is not a whole invitation; copy all that `fanlight hub doors add` printed") from error


def has_hub(folder: Path) -> bool:
    """Whether this is the data folder of a door that has joined a hub."""
    return (folder / FILE).exists()


def require_own_registers(folder: Path) -> None:
    if has_hub(folder):
        raise RecordError("This door has a hub, and the classes and registers are kept there")


def read(folder: Path) -> Link | None:
    try:
        return _parse((folder / FILE).read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SyncError(f"Cannot read {folder / FILE}: {reason(error)}") from error
    except ValueError as error:
        raise SyncError(f"{folder / FILE} is damaged; delete it, and join the hub again") from error


def require(folder: Path) -> Link:
    if not (link := read(folder)):
        raise SyncError("This door has no hub; see `fanlight hub join --help`")
    return link


def write(folder: Path, link: Link) -> None:
    replace_file(folder / FILE, json.dumps(asdict(link)).encode())
