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

    It takes the place of PyTorch's sampler of this name. It stores no indices, and can
    resume in the middle of an epoch on any number of ranks.

    Args:
        dataset: Anything with a length, or the length itself.
        num_replicas: How many ranks share the indices. Left out, it is the size of
            `torch.distributed` if that is initialised, or else that of `kb.world()`.
        rank: Whose share this is. Left out, it is this process's.
        shuffle: If false, the indices come in order.
        seed: With the epoch, it decides the order. All ranks must have the same one.
        drop_last: If the indices do not divide among the ranks, leave the last out.
        pad: Otherwise, repeat the first indices so that the shares are equal. If it is
            false, each index comes exactly once, and some ranks have one fewer.
        order: `"torch"` gives the very indices that PyTorch's sampler would.
        with_epoch: Yield `(epoch, index)` in place of each index.

    Example:
        >>> sampler = kb.DistributedSampler(10, num_replicas=3, rank=1, shuffle=False)
        >>> list(sampler)
        [1, 4, 7, 0]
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
        """Picks the order of later passes. Call it on every rank before each epoch.

        Args:
            epoch: Its number, from 0. If it is that of a loaded state, the next pass
                still starts at the saved place.

        Example:
            >>> sampler = kb.DistributedSampler(100)
            >>> first = list(sampler)
            >>> sampler.set_epoch(1)
            >>> list(sampler) == first
            False
        """
        self.epoch = operator.index(epoch)

    def state_dict(self, consumed: SupportsIndex | None = None) -> dict[str, Any]:
        """The place from which any number of ranks can resume this epoch.

        All ranks are taken to be at the same step.

        Args:
            consumed: How many samples this rank has used since its latest pass began.
                Left out, it is those yielded, which is too many if a loader's workers
                take indices early.

        Returns:
            A dict of plain values, for `load_state_dict`.

        Example:
            >>> sampler = kb.DistributedSampler(6, shuffle=False)
            >>> taken = list(sampler)
            >>> resumed = kb.DistributedSampler(6, shuffle=False)
            >>> resumed.load_state_dict(sampler.state_dict(consumed=4))
            >>> list(resumed)
            [4, 5]
        """
        return self._core.get_state(consumed)

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Sets the epoch, and starts passes at the saved place until one ends.

        Args:
            state_dict: What `state_dict` gave, which has an example.

        Raises:
            ValueError: It is from another length, seed, `shuffle` or `order`.
        """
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
