"""The arrays that stand for a storm's fields, and the way of their edits back to the storm."""

from __future__ import annotations

import hashlib
import threading
import warnings
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import Error, InputError, Notice
from . import calls
from .fields import Field, fitted
from .handle import Handle, Request, Values
from .mpi import Ranks, telling

PATIENCE_SECONDS = 10.0


@contextmanager
def _warning_of_a_long_wait(ranks: Ranks, action: str) -> Iterator[None]:
    """Nothing can reach a rank that waits in mpi4py, so this can only name the cause."""
    words = (
        f"rank {ranks.rank} is waiting in {action} for the other ranks. If they are in a call of "
        "mpi4py's, it will wait for ever; let every rank take storm[name], even if only one uses it"
    )
    timer = threading.Timer(PATIENCE_SECONDS, warnings.warn, [words, Notice])
    if ranks.size > 1:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _bits(values: Values) -> NDArray[np.uint32]:
    return values.reshape(-1).view(np.uint32)


@dataclass(frozen=True)
class _Edit:
    where: NDArray[np.bool_]
    bits: NDArray[np.uint32]

    def digest(self) -> bytes:
        hashed = hashlib.sha256(self.where.data)
        hashed.update(self.bits.data)
        return hashed.digest()


@dataclass
class _Mirror:
    """The user's array, and the values that it was last given. What differs is an edit."""

    array: Values
    given: Values

    def edit(self) -> _Edit | None:
        where = _bits(self.array) != _bits(self.given)
        return _Edit(where, _bits(self.array)[where]) if where.any() else None


class Mirrors:
    """The arrays that this rank has handed out. The methods are collective, and need a turn."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._mirrors: dict[str, _Mirror] = {}

    def fetch(self, action: str, find: Callable[[], Field]) -> tuple[Values, bool]:
        """A field's array, and whether all ranks have come for that field."""
        with telling(lambda bad: self._handle.meet(Request(action, bad, may_be_alone=True))):
            field = find()
            mirror = self._mirrors.get(field.name)
            fresh = None if mirror else np.empty(field.shape, np.float32)
        own = Request(action, may_be_alone=True, field=field.name)
        with _warning_of_a_long_wait(self._handle.ranks, action):
            is_shared = set(self._handle.meet(own, fresh)) == {own}
        if fresh is not None and field.writable:
            self._mirrors[field.name] = _Mirror(fresh, fresh.copy())
        array = self._mirrors[field.name].array if fresh is None else fresh
        return array.view(), is_shared  # whose shape and flags the user may change

    def assign(self, find: Callable[[], Field], values: ArrayLike) -> None:
        """If all ranks assign together, bad values are refused at once."""
        checked: dict[str, Values] = {}

        def check() -> Field:
            field = find()
            if not field.writable:
                raise InputError(f"{field.name} can only be read")
            checked[field.name] = fitted(field, values, field.shape)
            return field

        array, is_shared = self.fetch("storm[name] = values", check)
        (array[...],) = checked.values()
        if is_shared:
            with self.in_step(checked):
                pass

    @contextmanager
    def in_step(self, names: Collection[str]) -> Iterator[None]:
        """Writes the edits of those fields before the block, and refreshes them after it."""
        try:
            self._write_back(names)
            yield
        except BaseException:
            with suppress(Error):  # a storm that has failed can no longer be read
                self._refresh(names)
            raise
        self._refresh(names)

    def _edits_of_ranks(self, own: _Edit | None, editors: list[int]) -> list[_Edit]:
        """For the first editor: its own edit, and each other one that is different."""
        ranks = self._handle.ranks
        others: list[_Edit | None] = []
        if len(editors) > 1:
            digests = ranks.gather(own.digest() if own else None)
            is_new = digests.index(digests[ranks.rank]) == ranks.rank
            others = ranks.gather(own if is_new and ranks.rank != editors[0] else None)
        return [edit for edit in [own, *others] if edit] if ranks.rank == editors[0] else []

    def _write(self, name: str, edits: list[_Edit]) -> None:
        values = np.empty_like(self._mirrors[name].given) if edits else None
        self._handle.read(name, values)
        if values is not None:
            bits = _bits(values)
            for edit in reversed(edits):
                bits[edit.where] = edit.bits
            if any((bits[edit.where] != edit.bits).any() for edit in edits[1:]):
                calls.notify(
                    f"ranks have given different values to the same points of {name}, and those "
                    "of the lowest rank hold"
                )
        self._handle.write(name, values)

    def _write_back(self, names: Collection[str]) -> None:
        """Gives the storm the points that any rank has changed."""
        edits = {name: mirror.edit() for name, mirror in self._mirrors.items() if name in names}
        edited = self._handle.ranks.gather({name for name, edit in edits.items() if edit})
        refusals = []
        for name in sorted(set[str]().union(*edited)):
            editors = [rank for rank, theirs in enumerate(edited) if name in theirs]
            try:
                self._write(name, self._edits_of_ranks(edits.pop(name, None), editors))
            except InputError as error:
                refusals.append(f"{error}. The edit of {name} is undone")
        if refusals:
            raise InputError("; ".join(refusals))

    def _let_go(self, name: str) -> _Mirror | None:
        """Forgets a mirror, and gives it only if the user has its array or a view of that."""
        held, given = weakref.ref(self._mirrors[name].array), self._mirrors.pop(name).given
        array = held()
        return None if array is None else _Mirror(array, given)

    def _refresh(self, names: Collection[str]) -> None:
        """Brings the arrays that the user still holds up to date, and forgets the others."""
        held = {name: self._let_go(name) for name in names if name in self._mirrors}
        wanted = self._handle.ranks.gather({name for name, mirror in held.items() if mirror})
        for name in sorted(set[str]().union(*wanted)):
            mirror = held.get(name)
            self._handle.read(name, mirror.given if mirror else None)
            if mirror:
                _bits(mirror.array)[:] = _bits(mirror.given)
                self._mirrors[name] = mirror

    def clear(self) -> None:
        self._mirrors.clear()
