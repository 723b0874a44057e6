"""Streamlit's own OIDC login: what the server's guard needs of it, and the account line in the sidebar."""

import orjson
import streamlit as st
from starlette.requests import HTTPConnection
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from engine.live.access import LOOPBACK, Claims, is_loopback, load_login


class SignIn:
    """`st.user` exists only inside a page, but downloads and uploads need guarding too."""

    def claims(self, request: HTTPConnection) -> Claims:
        def verified(name: str) -> bytes | None:
            return decode_signed_value(get_cookie_secret(), name, request.cookies.get(name, ""))

        return dict(orjson.loads(get_cookie_with_chunks(verified, USER_COOKIE_NAME) or "{}"))

    def login_url(self) -> str:
        return generate_login_redirect_url("default")


def require_login() -> None:
    """Call it before drawing anything. It also ends open tabs of someone who was taken off the list."""
    login = load_login()
    if login is None:
        # `streamlit run` starts the pages without the server's guard.
        if not is_loopback(st.context.ip_address or LOOPBACK):
            st.error("Without a login, Tracesift serves its own machine only.")
            st.stop()
        return
    if not login.admits(st.user.to_dict()):
        st.error("You are not signed in with an account that may use this Tracesift.")
        st.button("Sign in again", on_click=st.logout)
        st.stop()
    with st.sidebar:
        st.text(st.user.get("email") or st.user.get("name") or "Signed in")
        st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=st.logout)
