"""The campus's OpenID Connect provider. Authlib checks the state, the nonce and the ID token, and uses PKCE."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import FlaskIntegration, FlaskOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from flask import session
from joserfc.errors import JoseError
from requests import RequestException
from requests.adapters import HTTPAdapter
from werkzeug import Response

from fanlight.core.addresses import is_safe_url
from fanlight.core.errors import FanlightError
from fanlight.core.roles import ROLES, User
from fanlight.core.settings import OidcSettings
from fanlight.core.text import fault_in
from fanlight.core.trust import client_context, distrust

TIMEOUT_SECONDS = 10
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")

log = logging.getLogger("fanlight")


class _Trust(HTTPAdapter):
    """An adapter that checks certificates as the rest of Fanlight does, and not against Requests' own list."""

    def __init__(self, ca_file: str | None) -> None:
        self._context = client_context(ca_file, "oidc.ca")
        super().__init__()

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        return super().build_connection_pool_key_attributes(request, True)[0], {"ssl_context": self._context}

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """Do nothing, since the TLS context checks the certificate."""


class Provider:
    """Sends a browser to the provider, and learns from its answer who has signed in."""

    def __init__(self, settings: OidcSettings) -> None:
        class Session(OAuth2Session):
            """Calls the provider with a timeout, and with the site's trust in certificates."""

            def __init__(self, **options: Any) -> None:
                super().__init__(default_timeout=TIMEOUT_SECONDS, **options)
                self.mount("https://", _Trust(settings.ca))

        self._settings = settings
        self._client = FlaskOAuth2App(
            FlaskIntegration("campus"),
            "campus",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{str(settings.issuer).rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": " ".join({"openid", *settings.scopes}), "code_challenge_method": "S256"},
        )
        self._client.client_cls = Session  # type: ignore[assignment]

    def send_browser(self, callback_url: str) -> Response:
        with _explained():
            metadata = self._client.load_server_metadata()
            if not all(is_safe_url(metadata[name]) for name in ENDPOINTS if name in metadata):
                raise FanlightError("The campus's sign-in service gives addresses that are not HTTPS")
            return self._client.authorize_redirect(callback_url)

    def expects(self, state: str) -> bool:
        """Whether this browser began the sign-in that the provider's answer is to."""
        return bool(self._client.framework.get_state_data(session, state))

    def receive_user(self) -> User:
        """Whom the answer in this request is about. They have no roles unless one of their groups is mapped."""
        with _explained():
            token = self._client.authorize_access_token()
            if not (claims := token.get("userinfo")):
                raise FanlightError("The campus's sign-in service gave no ID token")
            # Many providers leave all but the subject out of the ID token.
            wanted = (self._settings.name_claim, self._settings.groups_claim, "email")
            if (
                any(_claim(claims, name) is None for name in wanted)
                and "userinfo_endpoint" in self._client.server_metadata
            ):
                claims = {**self._client.userinfo(token=token), **claims}
        return user_from(claims, self._settings)


def user_from(claims: Mapping[str, Any], settings: OidcSettings) -> User:
    """The member of staff whom these claims describe."""
    name, groups = _claim(claims, settings.name_claim), _claim(claims, settings.groups_claim)
    if not isinstance(name, str) or fault_in(name):
        raise FanlightError(f"The campus's sign-in service gave no usable {settings.name_claim}; see oidc.name_claim")
    if groups is None:
        log.warning("A campus sign-in had no claim %r, only %s", settings.groups_claim, ", ".join(sorted(claims)))
    groups = groups if isinstance(groups, list) else [groups]
    roles = tuple(role for role in ROLES if any(group in groups for group in getattr(settings.roles, role)))
    email = claims.get("email")  # it gives a teacher their classes, so it must not be their own word
    is_proved = claims.get("email_verified") in (True, "true") and isinstance(email, str) and not fault_in(email)
    return User(name, roles, "campus", email if is_proved else None)


def _claim(claims: Any, name: str) -> Any:
    """A claim by its name, or by a path such as `realm_access.roles`."""
    if not isinstance(claims, Mapping):
        return None
    outer, _, inner = name.partition(".")
    return claims[name] if name in claims else _claim(claims.get(outer), inner)


@contextmanager
def _explained() -> Iterator[None]:
    """Puts a failure in words for whoever is signing in, and its details in the log."""
    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        log.warning("A campus sign-in failed: %r", str(error)[:300])
        raise FanlightError(f"The campus sign-in was cancelled or refused ({str(error.error)[:60]})") from error
    except (RequestException, RuntimeError, ValueError) as error:
        log.warning("The campus's sign-in service failed: %s", distrust(error, "oidc.ca") or error)
        raise FanlightError("The campus's sign-in service does not answer as it should; the log says why") from error
