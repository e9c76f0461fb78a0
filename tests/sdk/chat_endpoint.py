"""A fake OpenAI-compatible endpoint, on a real socket."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, DRIP = object(), object()


class ChatEndpoint(ThreadingHTTPServer):
    """`reply(prompt)` gives the model's text, a choice, a status, a raw body, `HANG` or `DRIP`.

    A tuple is a status, headers and a raw body.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ChatHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1/"
        self.requests = []
        self.reply = None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for _, _, body in self.requests]

    def set_replies(self, *replies):
        remaining = iter(replies)
        self.reply = lambda _: next(remaining)


class _ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        reply = self.server.reply(body["messages"][-1]["content"])
        if reply is HANG:
            self.server.closing.wait()
            return
        if isinstance(reply, str):
            reply = {"message": {"role": "assistant", "content": reply}}
        if isinstance(reply, dict):
            reply = json.dumps({"choices": [reply]}).encode()
        status, headers = reply if isinstance(reply, int) else 200, {}
        if isinstance(reply, tuple):
            status, headers, reply = reply
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            while reply is DRIP and not self.server.closing.wait(0.01):
                self.wfile.write(b" ")
            if isinstance(reply, bytes):
                self.wfile.write(reply)

    def log_message(self, *_):
        pass
