"""Encodes the fields of protocol buffers. A message is its fields, joined."""

from __future__ import annotations

import struct

import numpy as np
import numpy.typing as npt

_VARINT, _FIXED64, _SIZED, _FIXED32 = 0, 1, 2, 5


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def _key(field: int, wire_type: int) -> bytes:
    return _varint(field << 3 | wire_type)


def count(field: int, value: int) -> bytes:
    """An integer that is not negative."""
    return _key(field, _VARINT) + _varint(value)


def float32(field: int, value: float) -> bytes:
    with np.errstate(over="ignore"):
        return _key(field, _FIXED32) + np.array(value, "<f4").tobytes()


def float64(field: int, value: float) -> bytes:
    return _key(field, _FIXED64) + struct.pack("<d", value)


def float64s(field: int, values: npt.ArrayLike) -> bytes:
    return nested(field, np.asarray(values, "<f8").tobytes())


def text(field: int, value: object) -> bytes:
    return nested(field, str(value).encode(errors="backslashreplace"))


def nested(field: int, *parts: bytes) -> bytes:
    """Bytes, or a message made of these fields."""
    return b"".join([_key(field, _SIZED), _varint(sum(map(len, parts))), *parts])
