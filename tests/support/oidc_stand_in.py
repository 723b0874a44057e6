"""A loopback OpenID Connect provider that signs in whoever `claims` describes, without asking."""

import base64
import hashlib
import secrets
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey
from starlette.applications import Starlette
from starlette.responses import JSONResponse, RedirectResponse
from starlette.routing import Route

CLIENT_ID = "tracesift"
CLIENT_SECRET = "stand-in-secret"


def login_file(app_url, provider_url, allow):
    return f"""
redirect_uri = "{app_url}/oauth2callback"
cookie_secret = "{"c" * 40}"
client_id = "{CLIENT_ID}"
client_secret = "{CLIENT_SECRET}"
server_metadata_url = "{provider_url}/.well-known/openid-configuration"
allow = {allow!r}
"""


class OidcStandIn:
    def __init__(self):
        self.claims = {}
        self._key = RSAKey.generate_key(2048, {"kid": "only"})
        self._grants = {}
        self.app = Starlette(
            routes=[
                Route("/.well-known/openid-configuration", self._metadata),
                Route("/keys", lambda _: JSONResponse({"keys": [self._key.as_dict(private=False)]})),
                Route("/authorize", self._authorize),
                Route("/token", self._token, methods=["POST"]),
            ]
        )

    def _metadata(self, request):
        issuer = str(request.base_url)
        return JSONResponse(
            {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}authorize",
                "token_endpoint": f"{issuer}token",
                "jwks_uri": f"{issuer}keys",
                "id_token_signing_alg_values_supported": ["RS256"],
                "code_challenge_methods_supported": ["S256"],
            }
        )

    def _authorize(self, request):
        asked, code = request.query_params, secrets.token_hex()
        self._grants[code] = asked
        return RedirectResponse(
            f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        )

    async def _token(self, request):
        form = dict(parse_qsl((await request.body()).decode()))
        asked = self._grants.pop(form["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64decode(request.headers["authorization"].split()[1]).decode()
        if (
            client != f"{CLIENT_ID}:{CLIENT_SECRET}"
            or challenge.decode().rstrip("=") != asked["code_challenge"]
        ):
            return JSONResponse({"error": "invalid_grant"}, 400)
        issued = int(time.time())
        claims = {"iss": str(request.base_url), "aud": CLIENT_ID, "nonce": asked["nonce"], **self.claims}
        token = jwt.encode(
            {"alg": "RS256", "kid": "only"}, claims | {"iat": issued, "exp": issued + 600}, self._key
        )
        return JSONResponse({"access_token": "unused", "token_type": "Bearer", "id_token": token})
