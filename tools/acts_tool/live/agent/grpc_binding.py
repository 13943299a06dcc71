"""Serve gRPC: the SDK's servicer behind our access check."""

from collections.abc import Iterable, Sequence
from typing import Any

import grpc
from a2a.auth.user import User
from a2a.compat.v0_3 import a2a_v0_3_pb2_grpc
from a2a.compat.v0_3.grpc_handler import CompatGrpcHandler
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import (
    DefaultGrpcServerCallContextBuilder,
    DefaultRequestHandlerV2,
    GrpcHandler,
)
from a2a.types.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.utils.errors import A2AError
from grpc_reflection.v1alpha import reflection  # type: ignore[import-untyped]

from acts_tool.live.agent import access
from acts_tool.live.agent.hook_wrappers import with_hooks
from acts_tool.live.agent.hooks import GrpcContext, Hooks, ServerConfig
from acts_tool.protocol.model import built_in_model


def create_server(config: ServerConfig) -> grpc.aio.Server:
    """Return a gRPC server that checks access, and has no service yet."""
    # With SO_REUSEPORT, gRPC's default, two agents could be given the same port.
    return grpc.aio.server(interceptors=[_Gate(config)], options=[("grpc.so_reuseport", 0)])


def add_service(
    server: grpc.aio.Server, handler: DefaultRequestHandlerV2, config: ServerConfig
) -> None:
    """Add the A2A service to a server, with reflection."""
    add_A2AServiceServicer_to_server(_Servicer(handler, config.layers), server)  # type: ignore[no-untyped-call]
    if config.with_legacy:
        legacy = CompatGrpcHandler(with_hooks(handler, config.layers, "grpc"), _ContextBuilder())
        a2a_v0_3_pb2_grpc.add_A2AServiceServicer_to_server(legacy, server)  # type: ignore[no-untyped-call]
    # So that grpcurl needs no copy of a2a.proto.
    reflection.enable_server_reflection([built_in_model().service], server)


def _token(metadata: Iterable[Any] | None) -> str:
    values = (value for key, value in metadata or () if key == "authorization")
    return access.bearer_token(next(values, ""))


class _Gate(grpc.aio.ServerInterceptor):
    def __init__(self, config: ServerConfig) -> None:
        self._config = config

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        extended_card = handler_call_details.method.endswith("AgentCard")  # at 1.0 and 0.3
        token = _token(handler_call_details.invocation_metadata)
        denial = access.check_access(self._config, token, extended_card=extended_card)
        if denial is None:
            return await continuation(handler_call_details)

        async def refuse(request: object, context: GrpcContext) -> None:
            await context.abort(grpc.StatusCode[denial.grpc_status], denial.message)

        return grpc.unary_unary_rpc_method_handler(refuse)


class _ContextBuilder(DefaultGrpcServerCallContextBuilder):
    def build(self, context: GrpcContext) -> ServerCallContext:
        built = super().build(context)
        built.state["headers"] = dict(context.invocation_metadata() or ())  # as on HTTP
        return built

    def build_user(self, context: GrpcContext) -> User:
        return access.caller(_token(context.invocation_metadata()))


class _Servicer(GrpcHandler):
    def __init__(self, handler: DefaultRequestHandlerV2, layers: Sequence[Hooks]) -> None:
        super().__init__(with_hooks(handler, layers, "grpc"), _ContextBuilder())
        self._layers = layers

    async def abort_context(self, error: A2AError, context: GrpcContext) -> None:
        for hooks in self._layers:
            await hooks.grpc_error(error, context)
        await super().abort_context(error, context)
