"""The web port, which serves the browser table's static files and the Connect services."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Final

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diktat_server.config import Config
from diktat_server.errors import StartupError
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.endpoint import Endpoint
from diktat_server.transports.connect import PATH_PREFIX, ConnectApp

_STATIC_DIRECTORY: Final = Path(__file__).parent.parent / "web" / "static"
_ORIGIN_PATTERN: Final = re.compile(r"https?://[^/\s*]+")
_GRPC_CONTENT_TYPE: Final = re.compile(r"application/grpc(\+.*)?")

_SECURITY_HEADERS: Final = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}
_CORS_ALLOWED_HEADERS: Final = [
    *("authorization", "diktat-api-key", "diktat-match", "diktat-player-key", "diktat-token"),
    *("traceparent", "tracestate", "baggage"),
    *("connect-protocol-version", "connect-timeout-ms", "x-user-agent"),
    *("grpc-timeout", "x-grpc-web", "diktat-session"),
]

# `mimetypes` is platform-dependent: a Windows registry may map scripts to text/plain.
_CONTENT_TYPES: Final = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}


class _TypedFiles(StaticFiles):
    def file_response(
        self, full_path: str | PathLike[str], *arguments: Any, **options: Any
    ) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        if "content-type" in response.headers:
            suffix = Path(full_path).suffix
            response.headers["content-type"] = _CONTENT_TYPES.get(
                suffix, "application/octet-stream"
            )
        return response


class WebApp:
    def __init__(self, endpoints: Sequence[Endpoint], admission: Admission, config: Config) -> None:
        self._admission = admission
        self._origins = _parse_origins(config.allowed_origins)
        services = ConnectApp(endpoints, config.limits)
        self._services = CORSMiddleware(
            services, self._origins, ["POST"], _CORS_ALLOWED_HEADERS, max_age=3600
        )
        files = _TypedFiles(directory=_STATIC_DIRECTORY, html=True, check_dir=False)
        self._files = Starlette(routes=[Mount("/", files)])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp = self._files
        # Each asset's file name contains a hash of its content.
        cache_control = "max-age=31536000, immutable" if "/assets/" in scope["path"] else "no-cache"
        if scope["path"].startswith(PATH_PREFIX):
            app, cache_control = self._services, "no-store"
            scope["headers"] = [(name, _coerce_to_utf8(value)) for name, value in scope["headers"]]
            request_headers = Headers(scope=scope)
            if not self._is_origin_allowed(request_headers):
                app = PlainTextResponse("The operator has not allowed this origin.\n", 403)
            elif any(map(_GRPC_CONTENT_TYPE.fullmatch, request_headers.getlist("content-type"))):
                app = PlainTextResponse("This is the web port. gRPC has its own.\n", 415)
        if app is not self._services or scope["method"] != "POST":
            await self._admission.throttle_request(
                Headers(scope=scope), (scope["client"] or [""])[0]
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SECURITY_HEADERS)
                headers["cache-control"] = cache_control if message["status"] < 400 else "no-store"
            await send(message)

        await app(scope, receive, send_with_headers)

    def _is_origin_allowed(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        return (
            origin is None
            or origin in self._origins
            or headers.get("sec-fetch-site") == "same-origin"
            or origin.partition("://")[2] == headers.get("host")
        )


def _coerce_to_utf8(value: bytes) -> bytes:
    """Replace invalid UTF-8, as in another program's cookie, on which connectrpc would fail."""
    return value if value.isascii() else value.decode(errors="replace").encode()


def _parse_origins(origins: Sequence[str]) -> list[str]:
    normalized = [origin.strip().removesuffix("/").lower() for origin in origins]
    for origin in normalized:
        if not _ORIGIN_PATTERN.fullmatch(origin):
            raise StartupError(
                "--allow-origin must be an origin such as https://games.example, "
                f"got {origin[:64]!r}."
            )
    return normalized
