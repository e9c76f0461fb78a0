"""Records the API responses that a browser receives, and decodes their messages."""

import struct
from collections import defaultdict

from diktat.v1 import play_pb2

INTERCEPT_FETCH_SCRIPT = """{
    const fetch = window.fetch;
    window.fetch = async (url, options) => {
        const response = await fetch(url, options);
        const call = `${Math.random()} ${url}`;
        const copy = new WritableStream({write: (chunk) => tapped(call, [...chunk])});
        response.clone().body.pipeTo(copy).catch(() => {});
        return response;
    };
}"""
ENVELOPE = struct.Struct(">BI")


class ResponseRecorder:
    def __init__(self):
        self.calls = defaultdict(bytearray)

    @classmethod
    async def on(cls, visitor):
        recorder = cls()
        context = visitor.page.context
        await context.expose_function(
            "tapped", lambda call, chunk: recorder.calls[call].extend(chunk)
        )
        await context.add_init_script(INTERCEPT_FETCH_SCRIPT)
        return recorder

    def __contains__(self, text):
        return any(text.encode() in body for body in self.calls.values())

    def updates(self):
        return [
            item.update
            for call, body in self.calls.items()
            if call.endswith("/Watch")
            for message in iter_connect_messages(bytes(body))
            for item in play_pb2.WatchResponse.FromString(message).items
            if item.HasField("update")
        ]


def iter_connect_messages(stream):
    """Yield the complete messages of a Connect `stream`, which may be truncated."""
    while len(stream) >= ENVELOPE.size:
        flags, length = ENVELOPE.unpack_from(stream)
        message, stream = stream[ENVELOPE.size :][:length], stream[ENVELOPE.size + length :]
        if flags == 0 and len(message) == length:
            yield message
