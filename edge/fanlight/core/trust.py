"""Checks another system's TLS certificate, in the same way on every version of Python."""

import ssl

from fanlight.core.errors import SettingsError, reason


def client_context(ca_file: str | None, setting: str) -> ssl.SSLContext:
    """A TLS context that trusts the file that `setting` names, or without one the system's authorities."""
    # Not create_default_context: from Python 3.13 it refuses a CA that lacks key usage, as home-made ones do.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so the file may hold just the server's own certificate
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
        else:
            context.load_default_certs()
    except ssl.SSLError as error:
        raise SettingsError(f"{setting} must be a PEM file with a certificate, and {ca_file} is not") from error
    except OSError as error:
        raise SettingsError(f"Cannot read {setting}, {ca_file}: {reason(error)}") from error
    return context


def distrust(error: BaseException | None, setting: str) -> str | None:
    """The cause and the remedy, if this failure or one behind it is a refused certificate."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    if not isinstance(error, ssl.SSLCertVerificationError):
        return None
    cause = error.verify_message.partition(",")[0]  # the rest repeats the host
    return f"its certificate is not trusted ({cause}). Set {setting} to a PEM file that vouches for it"
