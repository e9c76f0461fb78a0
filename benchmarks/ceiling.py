"""Transport ceiling: actions per CPU-second of a grpc.aio server with no game work.

Tables of four bidirectional streams. One seat sends 16 bytes; the server writes
150 bytes to each of the table's four streams; when all four have arrived, the next
seat sends. The server is a child process on a free loopback port. Its CPU time (user
and system, all threads) is sampled at both ends of a window that excludes warm-up.

Needs only grpcio; uses uvloop if importable. Prints one JSON object.
"""

import argparse
import asyncio
import json
import sys
import time

import grpc

SEATS = 4
ACTION = b"a" * 16
UPDATE = b"u" * 150
WARMUP_SECONDS = 0.7


async def serve(write_mode):
    tables = {}
    actions = 0
    direct = write_mode == "direct"

    async def drain_queue(queue, context):
        while True:
            await context.write(await queue.get())

    async def play(_requests, context):
        nonlocal actions
        table = tables.setdefault(await context.read(), [])
        await context.write(b"joined")
        writer = None
        if direct:
            table.append(context)
        else:
            queue = asyncio.Queue()
            table.append(queue)
            writer = asyncio.create_task(drain_queue(queue, context))
        try:
            while await context.read() is not grpc.aio.EOF:
                actions += 1
                for seat in table:
                    if direct:
                        await seat.write(UPDATE)
                    else:
                        seat.put_nowait(UPDATE)
        finally:
            if writer:
                writer.cancel()

    async def get_stats(_request, _context):
        return json.dumps([actions, time.process_time(), time.monotonic()]).encode()

    server = grpc.aio.server()
    methods = {
        "Play": grpc.stream_stream_rpc_method_handler(play),
        "Stats": grpc.unary_unary_rpc_method_handler(get_stats),
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("c.C", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    # Stdin closes when the parent finishes or dies, so the server is never orphaned.
    await asyncio.to_thread(sys.stdin.read)
    await server.stop(0)


async def drive_load(port, args):
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    channels = [
        grpc.aio.insecure_channel(f"127.0.0.1:{port}", options)
        for _ in range(args.connections or args.tables * SEATS)
    ]
    stats = channels[0].unary_unary("/c.C/Stats")
    running = True

    async def join(table, seat):
        call = channels[(table * SEATS + seat) % len(channels)].stream_stream("/c.C/Play")()
        await call.write(b"%d" % table)
        await call.read()
        return call

    async def play(calls):
        turn = 0
        while running:
            await calls[turn % SEATS].write(ACTION)
            for call in calls:
                if await call.read() != UPDATE:
                    raise RuntimeError("a seat missed its update")
            turn += 1
        for call in calls:
            await call.done_writing()
            await call.code()

    tables = [
        [await join(table_index, seat_index) for seat_index in range(SEATS)]
        for table_index in range(args.tables)
    ]
    players = asyncio.gather(*map(play, tables))
    await asyncio.sleep(WARMUP_SECONDS)
    before = json.loads(await stats(b""))
    await asyncio.sleep(args.seconds)
    after = json.loads(await stats(b""))
    running = False
    await players
    for channel in channels:
        await channel.close()
    return [end - start for start, end in zip(before, after, strict=True)]


async def measure_ceiling(args, loop_name):
    child = await asyncio.create_subprocess_exec(
        sys.executable,
        __file__,
        "--serve",
        *sys.argv[1:],
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        port = int(await asyncio.wait_for(child.stdout.readline(), 10))
        actions, cpu, wall = await asyncio.wait_for(drive_load(port, args), args.seconds + 10)
    finally:
        child.stdin.close()
        try:
            await asyncio.wait_for(child.wait(), 3)
        except TimeoutError:
            child.kill()
            await child.wait()
    print(
        json.dumps(
            {
                "actions_per_cpu_second": round(actions / cpu, 1),
                "actions_per_wall_second": round(actions / wall, 1),
                "server_cores": round(cpu / wall, 2),
                "tables": args.tables,
                "connections": args.connections or args.tables * SEATS,
                "write": args.write,
                "loop": loop_name,
                "grpcio": grpc.__version__,
            }
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4.0, help="measured window")
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--connections", type=int, default=0, help="default: one per seat")
    parser.add_argument(
        "--write",
        choices=["queue", "direct"],
        default="queue",
        help="a queue and writer task per seat, or four awaited writes",
    )
    parser.add_argument("--no-uvloop", action="store_true")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    run, loop_name = asyncio.run, "asyncio"
    if not args.no_uvloop:
        try:
            import uvloop
        except ImportError:
            pass
        else:
            run, loop_name = uvloop.run, "uvloop"
    run(serve(args.write) if args.serve else measure_ceiling(args, loop_name))


if __name__ == "__main__":
    main()
