"""The multiplexed connection between two workers."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest

from diktat_server.workers.multiplexer import ChannelClosed, Multiplexer


@asynccontextmanager
async def connect_pair(handler):
    loop, multiplexers = asyncio.get_running_loop(), [Multiplexer(), Multiplexer(handler)]
    for multiplexer, sock in zip(multiplexers, socket.socketpair(), strict=True):
        await loop.create_connection(lambda multiplexer=multiplexer: multiplexer, sock=sock)
    yield multiplexers
    for multiplexer in multiplexers:
        multiplexer.close()


async def echo_values(channel):
    while True:
        await channel.send(await channel.receive())


async def test_channels_deliver_values_of_any_size_in_order():
    async def check_echo(channel, byte):
        for size in [0, 1, 3_000_000, *range(20)]:
            await channel.send(byte * size)
            assert await channel.receive() == byte * size

    async with connect_pair(echo_values) as (client, _):
        await asyncio.gather(check_echo(client.open(), b"a"), check_echo(client.open(), b"b"))


async def test_backpressure_is_per_channel_and_close_cancels_handler():
    sent = []

    async def send_forever(channel):
        name = await channel.receive()
        while True:
            await channel.send(name)
            sent.append(name)

    async with connect_pair(send_forever) as (client, server):
        unread, read = client.open(), client.open()
        await unread.send("unread")
        await read.send("read")
        assert [await read.receive() for _ in range(100)] == ["read"] * 100
        assert sent.count("unread") == 8
        tasks = list(server.handler_tasks.values())
        unread.close()
        read.close()
        await asyncio.wait(tasks)
        assert client.channels == server.channels == {}


async def test_lost_connection_closes_channels():
    async with connect_pair(echo_values) as (client, server):
        channel = client.open()
        server.close()
        with pytest.raises(ChannelClosed):
            await channel.receive()
        with pytest.raises(ChannelClosed):
            await client.open().send("late")
