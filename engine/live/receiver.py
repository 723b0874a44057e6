"""OTLP over HTTP: who may post, how much, and the replies that the specification prescribes."""

import asyncio
import gzip
import hmac
import io
import logging
import zlib
from typing import Any
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from engine.runtime.projects import DEFAULT_PROJECT, open_project, project_path
from store.errors import TracesiftError

LOGS = "/v1/logs"
SIGNALS = ("/v1/traces", LOGS)
PROJECT_HEADER = "X-Tracesift-Project"
PROTOBUF = "application/x-protobuf"
JSON = "application/json"
MAX_BODY_BYTES = 64 << 20  # the limit that the specification recommends, before and after decompression
MAX_WAITING = 16
RETRY_AFTER = {"Retry-After": "2"}


class Receiver:
    def __init__(self, token: str | None, project: str | None) -> None:
        self._token = token
        self._project = project or DEFAULT_PROJECT
        self._waiting = 0
        self._storing = asyncio.Lock()  # one decoded request in memory at a time

    async def export(self, request: Request) -> Response:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        try:
            self._admit(request, media_type)
            return await self._take(request, media_type)
        except HTTPException as refusal:
            return _failure(refusal, media_type)

    def _admit(self, request: Request, media_type: str) -> None:
        # Browsers put Origin on every POST, and a page cannot take it off.
        if "origin" in request.headers or "sec-fetch-site" in request.headers:
            raise HTTPException(403, "Web pages may not send traces.")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and hmac.compare_digest(token.encode("latin-1"), self._token.encode())
        ):
            raise HTTPException(401, "Send Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"})
        if media_type not in (PROTOBUF, JSON):
            raise HTTPException(415, f"The Content-Type must be {PROTOBUF} or {JSON}.")
        if _encoding(request) not in ("identity", "gzip"):
            raise HTTPException(415, "The Content-Encoding must be gzip, or absent.")
        _check_size(int(request.headers.get("content-length", 0)))
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, "Too many requests are waiting to be stored.", RETRY_AFTER)

    async def _take(self, request: Request, media_type: str) -> Response:
        project = self._project_of(request)
        self._waiting += 1
        try:
            body = await _read(request)
            async with self._storing:
                return await run_in_threadpool(_store, request, project, body, media_type)
        finally:
            self._waiting -= 1

    def _project_of(self, request: Request) -> str:
        name = unquote(request.headers.get(PROJECT_HEADER, "")) or self._project
        try:
            project_path(name)
        except TracesiftError as error:
            raise HTTPException(400, str(error)) from error
        return name


def _store(request: Request, project: str, body: bytes, media_type: str) -> Response:
    from engine.live.exports import BadExportError, read_export, store_export

    if _encoding(request) == "gzip":
        body = _unzip(body)
    try:
        export = read_export(body, is_logs=request.scope["path"] == LOGS, is_json=media_type == JSON)
        reply = store_export(open_project(project, create=True), export)
    except BadExportError as error:
        raise HTTPException(400, str(error)) from error
    except (TracesiftError, OSError) as error:
        logging.getLogger(__name__).warning("Traces were not stored: %s", error)
        raise HTTPException(503, f"Not stored: {error}", RETRY_AFTER) from error
    return _reply(200, reply, media_type)


async def _read(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    except ClientDisconnect as error:
        raise HTTPException(400, "The request was cut off.") from error
    return bytes(body)


def _unzip(body: bytes) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise HTTPException(400, f"The body is not gzip: {error}") from error
    _check_size(len(body))
    return body


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"A request may hold {MAX_BODY_BYTES >> 20} MiB. Send smaller batches.")


def _encoding(request: Request) -> str:
    return request.headers.get("content-encoding", "").strip().lower() or "identity"


def _failure(refusal: HTTPException, media_type: str) -> Response:
    from google.rpc.status_pb2 import Status

    response = _reply(refusal.status_code, Status(message=refusal.detail), media_type)
    response.headers.update(refusal.headers or {})
    return response


def _reply(status: int, message: Any, media_type: str) -> Response:
    from google.protobuf.json_format import MessageToDict

    if media_type == JSON:
        return JSONResponse(MessageToDict(message), status)
    return Response(message.SerializeToString(), status, media_type=PROTOBUF)
