"""PyTorch's `DistributedSampler`, in constant memory and without PyTorch."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator, Mapping, Sized
from types import GenericAlias
from typing import Any, Generic, Literal, SupportsIndex, TypeVar, cast

from kybos._native import SamplerCore, find_rank

_Value = TypeVar("_Value")
_SETTINGS = (
    "length",
    "num_replicas",
    "rank",
    "shuffle",
    "seed",
    "drop_last",
    "pad",
    "order",
)


class _FromCore(Generic[_Value]):
    """An attribute that the core holds. Only the epoch can be set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, sampler: DistributedSampler | None, owner: type) -> _Value:
        found = self if sampler is None else getattr(sampler._core, self._name)
        return cast(_Value, found)

    def __set__(self, sampler: DistributedSampler, value: _Value) -> None:
        if self._name != "epoch":
            raise AttributeError(f"a sampler's `{self._name}` is set when it is made")
        setattr(sampler._core, self._name, value)
        sampler.__dict__.pop("_displaced_epoch", None)


def _rank_and_size() -> tuple[int, int]:
    # Whoever has initialised it has imported it.
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    # Unlike `kb.world()`, this needs no connection to the other ranks.
    rank, size, _ = find_rank()
    return rank, size


class DistributedSampler:
    """One rank's share of a data set's indices, in a new order each epoch.

    `dataset` is anything with a length, or the length itself. `num_replicas` and
    `rank` default to those of `torch.distributed` if that is initialised, else
    to those of `kb.world()`. If the indices do not divide among the ranks,
    `drop_last` leaves some out; else `pad` repeats some, and `pad=False` gives
    some ranks one fewer. `order="torch"` gives PyTorch's very indices.
    `with_epoch` yields (epoch, index).
    """

    num_replicas = _FromCore[int]()
    rank = _FromCore[int]()
    shuffle = _FromCore[bool]()
    seed = _FromCore[int]()
    drop_last = _FromCore[bool]()
    pad = _FromCore[bool]()
    order = _FromCore[str]()
    epoch = _FromCore[int]()
    num_samples = _FromCore[int]()
    total_size = _FromCore[int]()

    # StatefulDataLoader loads its state only when a loop starts, so after `set_epoch`.
    # If that state had ended its epoch, it drops one pass and starts another.
    _displaced_epoch: int | None = None
    """An epoch that was set but not begun when an earlier one was loaded."""
    _has_resumed = False

    def __init__(
        self,
        dataset: Sized | SupportsIndex,
        num_replicas: SupportsIndex | None = None,
        rank: SupportsIndex | None = None,
        shuffle: bool = True,
        seed: SupportsIndex = 0,
        drop_last: bool = False,
        *,
        pad: bool = True,
        order: Literal["kybos", "torch"] = "kybos",
        with_epoch: bool = False,
    ) -> None:
        if num_replicas is None or rank is None:
            own_rank, size = _rank_and_size()
            num_replicas = size if num_replicas is None else num_replicas
            rank = own_rank if rank is None else rank
        self.dataset = dataset
        self.with_epoch = with_epoch
        self._core = SamplerCore(
            self._length(),
            num_replicas,
            rank,
            bool(shuffle),
            seed,
            bool(drop_last),
            bool(pad),
            str(order),
        )

    def _length(self) -> int:
        dataset = self.dataset
        if isinstance(dataset, Sized):
            return len(dataset)
        if isinstance(dataset, SupportsIndex):
            return operator.index(dataset)
        raise TypeError(
            "`dataset` must have a length or be one, and a "
            f"{type(dataset).__name__} does not"
        )

    def __iter__(self) -> Iterator[Any]:
        if self._length() != self._core.length:
            raise ValueError(
                f"the data set had {self._core.length} samples and now has "
                f"{self._length()}; make a new sampler"
            )
        if self._displaced_epoch is not None and self._has_resumed:
            self.epoch = self._displaced_epoch
        elif self._displaced_epoch is not None:
            self._has_resumed = True
        return self._core.start_pass(bool(self.with_epoch))

    def __len__(self) -> int:
        """How many indices the next pass yields, which is fewer when it resumes."""
        return len(self._core)

    def set_epoch(self, epoch: SupportsIndex) -> None:
        """Picks the order of later passes. A loaded epoch keeps its place."""
        self.epoch = operator.index(epoch)

    def state_dict(self, consumed: SupportsIndex | None = None) -> dict[str, Any]:
        """The place from which any number of ranks can resume this epoch.

        `consumed` is how many samples this rank has used since its latest pass
        began. It defaults to those yielded, which is too many if a loader's
        workers prefetch. All ranks are taken to be at the same step.
        """
        return self._core.get_state(consumed)

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Sets the epoch, and starts passes at the saved place until one ends."""
        unbegun = self.epoch if self._core.cursor == (0, 0) else 0
        self._core.set_state(cast(dict[str, Any], state_dict))
        self.__dict__.pop("_displaced_epoch", None)
        if unbegun > self.epoch:
            self._displaced_epoch, self._has_resumed = unbegun, False

    def __class_getitem__(cls, item: Any) -> GenericAlias:
        """PyTorch's is generic, so annotations may give this one a type too."""
        return GenericAlias(cls, item)

    def __getstate__(self) -> dict[str, Any]:
        core = self._core
        settings = {name: getattr(core, name) for name in _SETTINGS}
        return self.__dict__ | {"_core": (settings, core.epoch, core.cursor)}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        settings, epoch, cursor = stored["_core"]
        self.__dict__.update(stored, _core=SamplerCore(**settings))
        self._core.epoch = epoch
        self._core.cursor = cursor

    def __repr__(self) -> str:
        return (
            f"<DistributedSampler of {self._core.length} samples, rank {self.rank} "
            f"of {self.num_replicas}, epoch {self.epoch}>"
        )
