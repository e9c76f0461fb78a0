"""The standard gRPC health and reflection services, throttled per caller."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, Final, NoReturn, cast

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from diktat_server.rpc.admission import Admission
from diktat_server.rpc.endpoint import SERVICES
from diktat_server.transports.grpc_calls import Context, get_metadata_and_peer

_HEALTH_INTERVAL_SECONDS: Final = 0.25
_SERVICE_NAMES: Final = [service.full_name for service in SERVICES]


class StandardServices:
    """The servicer for both services. gRPC's generated code determines the method names."""

    def __init__(self, server: grpc.aio.Server, admission: Admission) -> None:
        self._admission = admission
        self.health: Any = health.aio.HealthServicer()
        names = [*_SERVICE_NAMES, health.SERVICE_NAME, reflection.SERVICE_NAME]
        self._reflection: Any = reflection.aio.ReflectionServicer(names)
        health_pb2_grpc.add_HealthServicer_to_server(cast(Any, self), server)
        cast(Any, reflection_pb2_grpc).add_ServerReflectionServicer_to_server(self, server)

    async def report_health(self, get_problem: Callable[[], str | None]) -> NoReturn:
        statuses = health_pb2.HealthCheckResponse
        while True:
            status = statuses.NOT_SERVING if get_problem() else statuses.SERVING
            for name in ("", *_SERVICE_NAMES):
                await self.health.set(name, status)
            await asyncio.sleep(_HEALTH_INTERVAL_SECONDS)

    async def Check(self, request: object, context: Context) -> object:
        await self._admission.throttle_request(*get_metadata_and_peer(context))
        return await self.health.Check(request, context)

    async def List(self, request: object, context: Context) -> object:
        await self._admission.throttle_request(*get_metadata_and_peer(context))
        return await self.health.List(request, context)

    async def Watch(self, request: object, context: Context) -> None:
        await self._admission.throttle_request(*get_metadata_and_peer(context))
        await self.health.Watch(request, context)

    async def ServerReflectionInfo(
        self, requests: object, context: Context
    ) -> AsyncIterator[object]:
        async for response in self._reflection.ServerReflectionInfo(requests, context):
            await self._admission.throttle_request(*get_metadata_and_peer(context))
            yield response
