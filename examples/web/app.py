"""Answers every request with the greeting that its environment gives it."""

import http.server
import os


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if os.environ["PASSWORD"] else 500)
        self.end_headers()
        self.wfile.write(f"ok {os.environ['GREETING']}\n".encode())


http.server.HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
