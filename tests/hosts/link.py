"""A bad network on loopback, between hclrun and the server at the given port.

It prints its own port, and for each connection that ends, how many round trips it took.
"""

import argparse
import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path

Delayed = asyncio.Queue[tuple[float, int, bytes]]  # when it is due, its depth, and the bytes


@dataclass
class Connection:
    options: argparse.Namespace
    sent: int = 0  # by the client
    # The longest chain of messages, each sent after the one before had arrived, by where it ends.
    depth: dict[str, int] = field(default_factory=lambda: {"client": 0, "server": 0})

    def is_frozen(self) -> bool:
        return bool(self.options.freeze_on and self.options.freeze_on.exists())

    async def deliver(self, queue: Delayed, to: str, out: asyncio.StreamWriter) -> None:
        while True:
            due, depth, data = await queue.get()
            await asyncio.sleep(due - time.monotonic())
            if not data:
                return
            if not self.is_frozen():
                self.depth[to] = max(self.depth[to], depth)
                out.write(data)
                await out.drain()

    async def carry(self, sender: str, receiver: str, source: asyncio.StreamReader, out: asyncio.StreamWriter) -> None:
        queue: Delayed = asyncio.Queue()
        delivery = asyncio.create_task(self.deliver(queue, receiver, out))
        with contextlib.suppress(ConnectionError):
            while data := await source.read(1 << 16):
                self.sent += len(data) * (sender == "client")
                if self.sent > self.options.cut_after:
                    break
                queue.put_nowait((time.monotonic() + self.options.delay, self.depth[sender] + 1, data))
        queue.put_nowait((0, 0, b""))
        with contextlib.suppress(ConnectionError):
            await delivery
        out.close()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--delay", type=float, default=0, help="seconds, each way")
    parser.add_argument("--cut-after", type=float, default=float("inf"), help="bytes from the client")
    parser.add_argument("--freeze-on", type=Path, help="lose everything while this file exists")
    options = parser.parse_args()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", options.port)
        link = Connection(options)
        await asyncio.gather(
            link.carry("client", "server", reader, far_writer), link.carry("server", "client", far_reader, writer)
        )
        print("round trips", link.depth["client"] // 2, flush=True)

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print("port", server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
