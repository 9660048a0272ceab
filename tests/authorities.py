"""Certificates as people make them at home, with the `openssl` command."""

import ssl
import subprocess


def certificate(folder, name, *extensions, signed_by=None):
    """The PEM file of a new certificate with this common name. Its key lies beside it. It has no key usage."""
    file = folder / f"{name}.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", f"/CN={name}", "-out", file, "-keyout", file.with_suffix(".key")]
    command += ["-CA", signed_by, "-CAkey", signed_by.with_suffix(".key")] if signed_by else []
    command += [word for extension in extensions for word in ("-addext", extension)]
    subprocess.run(command, check=True, capture_output=True)
    return file


def issued(authority, address="IP:127.0.0.1"):
    extensions = f"subjectAltName={address}", "basicConstraints=CA:FALSE"
    return certificate(authority.parent, "server", *extensions, signed_by=authority)


def presenting(file):
    """A server's TLS context."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, file.with_suffix(".key"))
    return context
