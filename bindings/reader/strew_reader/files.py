"""Errors, hashes and names."""
from __future__ import annotations

import hashlib
import struct
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

_MASK = 2**64 - 1
_P1, _P2, _P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
_P4, _P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5


class StrewError(Exception):
    """Its text is the place, the problem and the fix."""

    def __init__(self, place: object, problem: str, fix: str) -> None:
        text = f"{place}: {problem}; {fix}".removeprefix(": ").removesuffix("; ")
        super().__init__(printable(text))


def damaged(path: Path, problem: str) -> StrewError:
    return StrewError(path, f"it is damaged: {problem}", "write it again with strew")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the faults of a missing or malformed file into a StrewError."""
    try:
        yield
    except OSError as error:
        raise StrewError(path, f"it cannot be read ({error.strerror})", "check the path") from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError,
            struct.error) as error:
        raise damaged(path, f"its content is malformed ({error!r})") from error


def read_verified(path: Path, expected: str) -> bytes:
    """A file of a world, whose XXH64 is `expected` in hex."""
    with reading(path):
        data = path.read_bytes()
    if xxh64(data) != int(expected, 16):
        raise damaged(path, "it is not the file that the manifest lists")
    return data


def printable(name: str) -> str:
    """For a label or a message."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def digest(*parts: object) -> str:
    """Sixteen hex digits that stand for some buffers and plain values."""
    state = hashlib.blake2b(digest_size=8)
    for part in parts:
        state.update(part if isinstance(part, (bytes, memoryview)) else ascii(part).encode())
    return state.hexdigest()


def _rotate(value: int, bits: int) -> int:
    value &= _MASK
    return (value << bits | value >> 64 - bits) & _MASK


def _mix(lane: int, word: int) -> int:
    lane = (lane + word * _P2) & _MASK
    return (lane << 31 | lane >> 33) * _P1 & _MASK


def xxh64(data: bytes) -> int:
    """With seed 0. No host's Python has it."""
    at = len(data) // 32 * 32
    state = _P5
    if at:
        a, b, c, d = _P1 + _P2, _P2, 0, -_P1
        for w, x, y, z in struct.iter_unpack("<4Q", memoryview(data)[:at]):
            a, b, c, d = _mix(a, w), _mix(b, x), _mix(c, y), _mix(d, z)
        state = _rotate(a, 1) + _rotate(b, 7) + _rotate(c, 12) + _rotate(d, 18)
        for lane in a, b, c, d:
            state = (state ^ _mix(0, lane)) * _P1 + _P4
    state += len(data)
    while at + 8 <= len(data):
        state = _rotate(state ^ _mix(0, struct.unpack_from("<Q", data, at)[0]), 27) * _P1 + _P4
        at += 8
    if at + 4 <= len(data):
        state = _rotate(state ^ struct.unpack_from("<I", data, at)[0] * _P1, 23) * _P2 + _P3
        at += 4
    for byte in data[at:]:
        state = _rotate(state ^ byte * _P5, 11) * _P1
    state &= _MASK
    state = (state ^ state >> 33) * _P2 & _MASK
    state = (state ^ state >> 29) * _P3 & _MASK
    return state ^ state >> 32
