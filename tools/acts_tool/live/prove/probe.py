"""Tell, from one run on the sound agent, which faults and variants would have changed it.

Each call of a hook is repeated on copies of its arguments, for every candidate that overrides the
hook. A candidate that always does just what the sound agent does cannot change the test's result,
so it needs no trial. Whatever cannot be told counts as a change.
"""

import inspect
import io
import pickle
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, NoReturn

from acts_tool.live.agent import Hooks

_HOOKS = [name for name, _ in inspect.getmembers(Hooks, inspect.isfunction) if name[0] != "_"]
_MESSAGE_TYPES: dict[int, Any] = {}


class _StandInUsed(BaseException):
    """Raised when a hook uses a stand-in. It is no Exception, so that no hook swallows it."""


class _StandIn:
    """A placeholder for a live object, such as the handler, which a copy must not act on."""

    def __init__(self, identity: int) -> None:
        vars(self)["identity"] = identity

    def _touch(self, *_: object) -> NoReturn:
        raise _StandInUsed

    __getattr__ = __setattr__ = __eq__ = __bool__ = _touch


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pickle data as it is, and any live object as a stand-in."""
        kind = type(value)
        if kind is _StandIn:
            return _StandIn, (value.identity,)
        if hasattr(kind, "SerializeToString"):
            _MESSAGE_TYPES[id(kind)] = kind
            return _message, (id(kind), value.SerializeToString(deterministic=True))
        is_data = is_dataclass(kind) or hasattr(kind, "model_dump")  # a call's context is pydantic
        if is_data or isinstance(value, type | Enum | Exception) or value is _message:
            return NotImplemented
        return _StandIn, (id(value),)


def _message(kind: int, content: bytes) -> Any:
    """Rebuild a protobuf message, whose class pickle cannot find by its name."""
    return _MESSAGE_TYPES[kind].FromString(content)


def _pickled(value: object) -> bytes:
    """Pickle a value, to copy and to compare it. Unlike `==`, the bytes tell 1 from true."""
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.fast = True  # no memo, so that equal values give equal bytes
    pickler.dump(value)
    return buffer.getvalue()


def _effect(hook: Callable[..., Any], arguments: bytes) -> bytes | None:
    """Return a hook's result and arguments after a call, or None if it waits or uses a stand-in."""
    positional, named = pickle.loads(arguments)
    try:
        result = hook(*positional, **named)
        if inspect.iscoroutine(result):
            result.send(None)
            result.close()
            return None
    except _StandInUsed:
        return None
    except StopIteration as ended:
        result = ended.value
    except Exception as error:
        result = "raised", error
    return _pickled((result, positional, named))


def _operation_in(arguments: tuple[Any, ...]) -> str | None:
    first = arguments[0] if arguments else None
    return getattr(getattr(first, "request", first), "operation", None)


class Probe(Hooks):
    """Hooks that change nothing, and collect in `affecting` each candidate that would have."""

    def __init__(self, candidates: Iterable[type[Hooks]]) -> None:
        self.affecting: set[type[Hooks]] = set()
        self._candidates = [candidate() for candidate in candidates]

    def _compare(self, name: str, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        operation = _operation_in(positional)
        overriding = [
            candidate
            for candidate in self._candidates
            if getattr(type(candidate), name) is not getattr(Hooks, name)
            and type(candidate) not in self.affecting
            and (operation is None or operation in candidate.operations)
        ]
        if not overriding:
            return
        arguments = _pickled((positional, named))
        sound = _effect(getattr(Hooks(), name), arguments)
        for other in overriding:
            if sound is None or _effect(getattr(other, name), arguments) != sound:
                self.affecting.add(type(other))


def _probing(name: str) -> Callable[..., Any]:
    def hook(probe: Probe, *positional: Any, **named: Any) -> Any:
        probe._compare(name, positional, named)
        return getattr(Hooks, name)(probe, *positional, **named)

    return hook


for _name in _HOOKS:
    setattr(Probe, _name, _probing(_name))
