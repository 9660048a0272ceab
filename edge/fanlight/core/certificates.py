"""The TLS certificate of a page or a hub."""

import datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fanlight.core.addresses import as_ip, own_names
from fanlight.core.errors import SettingsError, reason
from fanlight.core.files import locked, replace_file
from fanlight.core.settings import PageSettings


def certificate_and_key(folder: Path, settings: PageSettings) -> tuple[Path, Path]:
    """The site's own certificate and key, or else a self-signed pair that is kept, because doors pin it."""
    if settings.certificate and settings.key:
        return Path(settings.certificate), Path(settings.key)
    if settings.certificate or settings.key:
        raise SettingsError("Give both page.certificate and page.key, or neither")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    with locked(folder / "certificate.lock"):
        if not certificate.exists() or not key.exists():
            _make(certificate, key, [name for name in own_names(settings) if name.isascii()])
    return certificate, key


def _make(certificate: Path, key_file: Path, names: list[str]) -> None:
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Fanlight")
    alternatives = [x509.IPAddress(ip) if (ip := as_ip(name)) else x509.DNSName(name) for name in {*names, "127.0.0.1"}]
    # Valid at any time, since a door whose clock is wrong must still reach its hub.
    always = datetime.datetime(1970, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59)
    made = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *always)
        .add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    replace_file(key_file, key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    replace_file(certificate, made.public_bytes(pem))


def _read(certificate: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificates(certificate.read_bytes())[0]
    except OSError as error:
        raise SettingsError(f"Cannot read the certificate {certificate}: {reason(error)}") from error
    except ValueError as error:
        raise SettingsError(f"{certificate} is not a PEM certificate") from error


def to_pin(certificate: Path) -> str | None:
    """A self-signed certificate as PEM. One from an authority is not pinned, since it will be renewed."""
    found = _read(certificate)
    return found.public_bytes(serialization.Encoding.PEM).decode() if found.issuer == found.subject else None


def name_if_pinned(shown: str, file: Path) -> str | None:
    """A name that a server's PEM certificate is for, if it is the very certificate that the file begins with."""
    if (found := _read(file)) != x509.load_pem_x509_certificate(shown.encode()):
        return None
    lists = [each.value for each in found.extensions if isinstance(each.value, x509.SubjectAlternativeName)]
    names = [name for each in lists for name in each if isinstance(name, x509.DNSName | x509.IPAddress)]
    common = found.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return next((str(name.value) for name in names or common), None)


def fingerprint(certificate: Path) -> str:
    return _read(certificate).fingerprint(hashes.SHA256()).hex(":").upper()
