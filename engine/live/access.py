"""Who may reach the app: this machine alone, unless a login and an OTLP token are set up."""

import ipaddress
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from engine.runtime.extras import require_extra
from engine.runtime.projects import home
from store.errors import TracesiftError

LOOPBACK = "127.0.0.1"
TOKEN_VARIABLE = "TRACESIFT_OTLP_TOKEN"
MIN_TOKEN_CHARS = 16

Claims = Mapping[str, Any]
Admission = Annotated[str, StringConstraints(pattern=r"^(\*|sub:.+|[^@\s*]*@[^@\s*]+)$")]


class Login(BaseModel):
    """The contents of login.toml: Streamlit's OIDC settings, and who may sign in."""

    model_config = ConfigDict(extra="forbid")

    redirect_uri: str = Field(pattern=r"^https?://[^/]+/oauth2callback$")
    cookie_secret: str = Field(min_length=32, repr=False)
    client_id: str
    client_secret: str = Field(repr=False)
    server_metadata_url: str
    client_kwargs: dict[str, str] = {}
    allow: list[Admission] = Field(min_length=1)

    @property
    def origin(self) -> str:
        return self.redirect_uri.rpartition("/")[0]

    def admits(self, claims: Claims) -> bool:
        """An address counts only where the provider vouches for it: at some, people type their own."""
        names = {"*", f"sub:{claims.get('sub')}"}
        email = str(claims.get("email"))
        if (
            claims.get("email_verified") in (True, "true")
            and "@" in email
            and not email.lower().startswith("sub:")
        ):
            names |= {email.lower(), email[email.rindex("@") :].lower()}
        allowed = {entry if entry.startswith("sub:") else entry.lower() for entry in self.allow}
        return claims.get("is_logged_in") is True and not names.isdisjoint(allowed)


@dataclass(frozen=True)
class Access:
    host: str = LOOPBACK  # the address to listen on
    login: Login | None = None
    otlp_token: str | None = field(default=None, repr=False)

    @property
    def hostnames(self) -> list[str]:
        """The names under which pages are served. Any other may be a DNS rebinding attack."""
        names = [LOOPBACK, "localhost", "::1"]
        if is_loopback(self.host):
            names.append(self.host)
        if self.login:
            names.append(urlsplit(self.login.origin).hostname or "")
        return list(dict.fromkeys(names))

    @property
    def secrets(self) -> dict[str, Any] | None:
        """The `secrets` of the Streamlit app."""
        return {"auth": self.login.model_dump(exclude={"allow"})} if self.login else None


def resolve_access(host: str = LOOPBACK) -> Access:
    """The rules for listening on that address, or a refusal that says what is missing."""
    login = load_login()
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if not login and not is_loopback(host):
        raise TracesiftError(
            f"Listening on {host or 'every address'} needs a login. "
            f"Describe your OIDC provider in {login_path()} (see docs/live.md)."
        )
    if (login or token) and len(token or "") < MIN_TOKEN_CHARS:
        raise TracesiftError(
            f"Set {TOKEN_VARIABLE} to a secret of at least {MIN_TOKEN_CHARS} characters. "
            "Exporters send it as a bearer token."
        )
    if login:
        require_extra("login")
    return Access(host, login, token)


def login_path() -> Path:
    return home() / "login.toml"


def load_login() -> Login | None:
    path = login_path()
    if not path.exists():
        return None
    try:
        return Login(**tomllib.loads(path.read_text(encoding="utf-8")))
    except ValidationError as error:
        problem = error.errors()[0]
        raise TracesiftError(f"{path}: {problem['loc'][0]}: {problem['msg']}.") from None
    except ValueError as error:
        raise TracesiftError(f"{path} is not TOML: {error}.") from None


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
