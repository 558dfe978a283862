"""Content hashes of the code and data that a result depends on."""

import hashlib
from collections.abc import Iterator
from typing import Any

from tailaudit.base.imports import modules_behind


def code_fingerprint(*modules: str) -> str:
    """A hash of `modules` and of the code that they import. Comments and layout do not count."""
    found = modules_behind(modules)
    return _digest(repr(sorted((name, m.source.digest) for name, m in found.items())).encode())


def object_fingerprint(value: Any) -> str:
    """A hash of the data inside `value` and of the code of every class found there."""
    return _digest(b"\0".join(_describe(value)))


def _describe(value: Any) -> Iterator[bytes]:
    if hasattr(value, "tobytes"):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, list | tuple | dict):
        yield f"{type(value).__name__}{len(value)}".encode()
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe(item)
    elif hasattr(value, "__qualname__"):
        yield f"{value.__qualname__}{code_fingerprint(value.__module__)}".encode()
    elif hasattr(value, "__dict__"):
        yield from _describe(type(value))
        # Of a dataclass, the fields and what is private to a class: cached properties come and go.
        names = [*getattr(value, "__dataclass_fields__", vars(value))]
        names += [name for name in vars(value) if "__" in name.strip("_")]
        yield from _describe({name: getattr(value, name) for name in names})
    else:
        yield repr(value).encode()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
