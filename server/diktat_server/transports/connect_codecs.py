"""Strict Connect codecs: an invalid or unknown JSON field is an error that names the field."""

import re
from typing import Any, Final

from connectrpc.codec import Codec
from connectrpc.compat import google_protobuf_binary_codec, google_protobuf_json_codec
from google.protobuf.json_format import ParseError
from google.protobuf.message import DecodeError, Message

from diktat_server.errors import RpcError, make_invalid_request_error, sanitize_text

_FIELD_PATTERN: Final = re.compile(r'no field named "(.*?)" at|Failed to parse (\w+) field')
_MAX_EXPLANATION_LENGTH: Final = 500


class StrictCodec:
    """A codec whose `decode` returns an `RpcError` for the endpoint to raise and count."""

    def __init__(self, codec: Codec[Any, Any]) -> None:
        self.name = codec.name
        self._encode = codec.encode
        self._decode = codec.decode

    def encode(self, message: Message | bytes) -> bytes:
        """Serialise `message`. Stream responses are already bytes, and pass through unchanged."""
        return message if isinstance(message, bytes) else self._encode(message)

    def decode(self, data: bytes | bytearray, message_class: type[Message]) -> Message | RpcError:
        name = message_class.DESCRIPTOR.name
        try:
            message: Message = self._decode(data, message_class)
        except DecodeError, UnicodeError:
            return make_invalid_request_error("", f"The request is not a {name}.")
        except ParseError as error:
            fields = ["".join(groups) for groups in _FIELD_PATTERN.findall(str(error))]
            explanation = sanitize_text(" ".join(str(error).split()), _MAX_EXPLANATION_LENGTH)
            field = sanitize_text(fields[-1]) if fields else ""
            return make_invalid_request_error(field, f"The request is not a {name}. {explanation}")
        return message


# Ignoring an unknown JSON field or enum name would execute a different move than intended.
JSON: Final = StrictCodec(google_protobuf_json_codec(ignore_unknown_fields=False))
CODECS: Final[list[Any]] = [StrictCodec(google_protobuf_binary_codec()), JSON]
