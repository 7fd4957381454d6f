"""The draws that take or give whole arrays, which `Generator` and `Rng` inherit.

These bases share their names, so that Python's errors say `Generator.dirichlet()`.
"""

from __future__ import annotations

import importlib
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kybos import _choice, _multivariate, _native
from kybos._choice import Size
from kybos._native import Array, Device, Queue
from kybos._types import only_in_kernels

VALIDITY_CHECKS = ("warn", "raise", "ignore")
FACTORIZATIONS = ("svd", "eigh", "cholesky")
URN_METHODS = ("marginals", "count")


if TYPE_CHECKING:
    from kybos import _row_fills
else:

    class _LateRowFills:
        """That module imports the front end, which takes longer than all the rest."""

        def __getattr__(self, name):
            return getattr(importlib.import_module("kybos._row_fills"), name)

    _row_fills = _LateRowFills()


def check_choice(method: str, name: str, given: Any, known: tuple[str, ...]) -> None:
    if not isinstance(given, str) or given not in known:
        listed = " or ".join(map(repr, known))
        raise ValueError(f"{method}: `{name}` must be {listed}, not {given!r}")


class Generator(_native.GeneratorBase):
    # Every draw reads these, and a slot is much quicker than the instance's dict.
    __slots__ = ("_default_float", "_placement")
    _placement: Device | Queue | None
    _default_float: type
    _float_type: Callable[..., type | None]
    """A missing `dtype`, from `out` and the parameters. None leaves it to them."""

    def bytes(self, length: SupportsIndex) -> bytes:
        """Random bytes: those of 32-bit `bits`, the low one of each word first.

        Args:
            length: The number of bytes.

        Example:
            >>> len(kb.Generator(1).bytes(10))
            10
        """
        length = operator.index(length)
        if length < 0:
            raise ValueError(f"bytes: `length` must be zero or more, not {length}")
        count, queue = -(-length // 4), _native.host_queue()
        words = _native.draw(self, "bits", (), count, None, None, queue)
        return np.asarray(words, "<u4").view(np.uint8)[:length].tobytes()

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size | None = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Correlated normals, in an `Array` of the shape `(*size, len(mean))`.

        Each element of the result advances the position by 1.

        Args:
            mean: The mean of each coordinate.
            cov: The covariance matrix, which must be symmetric and positive
                semidefinite.
            size: The shape of the batch of values. Left out, there is one value.
            check_valid: NumPy's option. It changes nothing, as a bad `cov` always
                fails.
            tol: The relative tolerance of the check of `cov`.
            method: NumPy's option. It changes nothing.
            dtype: The type of the values, f32 or f64.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 5).shape
            (5, 2)
        """
        check_choice("multivariate_normal", "check_valid", check_valid, VALIDITY_CHECKS)
        check_choice("multivariate_normal", "method", method, FACTORIZATIONS)
        if dtype is None:
            dtype = self._float_type(None, mean, cov)
        return _multivariate.multivariate_normal(
            self, mean, cov, size, tol, dtype, self._placement
        )

    def dirichlet(
        self,
        alpha: ArrayLike,
        size: Size | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Shares that sum to 1, in an `Array` whose last axis is that of `alpha`.

        Args:
            alpha: The concentration of each share.
            size: The shape of the batch of values. Left out, there is one value.
            dtype: The type of the values, f32 or f64.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.dirichlet([1, 2, 3], 5).shape
            (5, 3)
        """
        if dtype is None:
            dtype = self._float_type(None, alpha)
        return _row_fills.dirichlet(self, alpha, size, dtype, self._placement)

    def multinomial(
        self, n: ArrayLike, pvals: ArrayLike, size: Size | None = None
    ) -> Array:
        """The counts of `n` trials in classes, whose chances are on the last axis.

        The last class takes the chance that the others leave.

        Args:
            n: The number of trials.
            pvals: The chance of each class.
            size: The shape of the batch of values. Left out, there is one value.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.multinomial(20, [0.2, 0.3, 0.5]).sum()
            20
        """
        return _row_fills.multinomial(self, n, pvals, size, self._placement)

    def multivariate_hypergeometric(
        self,
        colors: ArrayLike,
        nsample: ArrayLike,
        size: Size | None = None,
        method: str = "marginals",
    ) -> Array:
        """The counts of each colour among `nsample` balls taken from an urn.

        Args:
            colors: The number of balls of each colour in the urn.
            nsample: The number of balls that are taken, without replacement.
            size: The shape of the batch of values. Left out, there is one value.
            method: NumPy's option. It changes nothing.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.multivariate_hypergeometric([5, 10, 15], 6).sum()
            6
        """
        check_choice("multivariate_hypergeometric", "method", method, URN_METHODS)
        return _row_fills.multivariate_hypergeometric(
            self, colors, nsample, size, self._placement
        )

    def categorical(self, logits: ArrayLike, size: Size | None = None) -> Any:
        """Indices into the last axis of `logits`, with the chances of its softmax.

        The other axes broadcast to `size`. One row and no `size` give a Python int.

        Args:
            logits: The logarithm of each class's weight.
            size: The shape of the result.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.categorical([0.0, -math.inf])
            0
        """
        return _row_fills.categorical(self, logits, size, self._placement)

    def permuted(
        self, x: Any, *, axis: SupportsIndex | None = None, out: Any = None
    ) -> Any:
        """A copy of `x` in which each row along `axis` has an order of its own.

        An `Array` gives an `Array`, and all else a NumPy array.

        Args:
            x: The array to copy.
            axis: The axis to shuffle along. Left out, all elements are shuffled.
            out: An array to fill instead, which may be `x`.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.permuted(np.eye(3), axis=1).sum(axis=1).tolist()
            [1.0, 1.0, 1.0]
        """
        return _row_fills.permuted(self, x, axis, out)

    def permutation(self, x: Any, axis: SupportsIndex = 0) -> Any:
        """A shuffled `range(x)`, or a copy of `x` that is shuffled along `axis`.

        An integer or an `Array` gives an `Array`, and all else a NumPy array.

        Args:
            x: A count, or an array.
            axis: The axis whose entries change places.

        Example:
            >>> generator = kb.Generator(1)
            >>> sorted(generator.permutation(4).tolist())
            [0, 1, 2, 3]
        """
        return _choice.permutation(self, x, axis, self._placement)

    def shuffle(self, x: Any, axis: SupportsIndex = 0) -> None:
        """Puts an array or a list in the order that `permutation` would give.

        Args:
            x: What is shuffled in place.
            axis: The axis whose entries change places.

        Example:
            >>> generator = kb.Generator(1)
            >>> deck = list(range(52))
            >>> generator.shuffle(deck)
        """
        _choice.shuffle(self, x, axis)

    def choice(
        self,
        a: Any,
        size: Size | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: SupportsIndex = 0,
        shuffle: bool = True,
    ) -> Any:
        """Elements of `a` along `axis`, or of `range(a)`, with the chances `p`.

        An integer or an `Array` gives an `Array`, and all else a NumPy array.

        Args:
            a: A count, or an array to choose from.
            size: The shape of the batch of values. Left out, there is one value.
            replace: Whether an element may be chosen again.
            p: The chance of each element. Left out, all are equal.
            axis: The axis of `a` to choose along.
            shuffle: NumPy's option. It changes nothing, as the order is always random.

        Example:
            >>> generator = kb.Generator(1)
            >>> generator.choice(3, 4, p=[0, 1, 0]).tolist()
            [1, 1, 1, 1]
        """
        return _choice.choice(self, a, size, bool(replace), p, axis, self._placement)


class Rng:
    def dirichlet(
        self, alpha: Any, size: Size | None = None, *, dtype: DTypeLike | None = None
    ) -> Any:
        """Draws a local array of shares that sum to 1.

        Args:
            alpha: The concentration of each share.
            size: The shape of the batch of values. Left out, there is one value.
            dtype: The type of the values, f32 or f64.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.dirichlet(np.array([1.0, 2.0, 3.0]))
        """
        only_in_kernels("Rng.dirichlet")

    def multinomial(self, n: Any, pvals: Any, size: Size | None = None) -> Any:
        """Draws a local array of the counts of `n` trials in each class.

        Args:
            n: The number of trials.
            pvals: The chance of each class.
            size: The shape of the batch of values. Left out, there is one value.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.multinomial(20, np.array([0.2, 0.3, 0.5]))
        """
        only_in_kernels("Rng.multinomial")

    def multivariate_hypergeometric(
        self,
        colors: Any,
        nsample: Any,
        size: Size | None = None,
        method: str = "marginals",
    ) -> Any:
        """Draws a local array of the counts of each colour among `nsample` balls.

        Args:
            colors: The number of balls of each colour in the urn.
            nsample: The number of balls that are taken, without replacement.
            size: The shape of the batch of values. Left out, there is one value.
            method: NumPy's option. It changes nothing.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.multivariate_hypergeometric(np.array([5, 10, 15]), 6)
        """
        only_in_kernels("Rng.multivariate_hypergeometric")

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size | None = None,
        check_valid: str = "warn",
        tol: Any = 1e-8,
        *,
        method: str = "svd",
        dtype: DTypeLike | None = None,
    ) -> Any:
        """Draws a local array of correlated normals. Each call factors `cov`.

        Args:
            mean: The mean of each coordinate.
            cov: The covariance matrix, which must be symmetric and positive
                semidefinite.
            size: The shape of the batch of values. Left out, there is one value.
            check_valid: NumPy's option. It changes nothing, as a bad `cov` always
                fails.
            tol: The relative tolerance of the check of `cov`.
            method: NumPy's option. It changes nothing.
            dtype: The type of the values, f32 or f64.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     cov = np.array([[1.0, 0.5], [0.5, 1.0]])
            ...     return rng.multivariate_normal(np.zeros(2), cov)
        """
        only_in_kernels("Rng.multivariate_normal")

    def categorical(self, logits: Any, size: Size | None = None) -> Any:
        """Draws an index into the last axis of `logits`, by its softmax.

        Args:
            logits: The logarithm of each class's weight.
            size: The shape of the result.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.categorical(np.array([0.0, 1.0, -1.0]))
        """
        only_in_kernels("Rng.categorical")

    def choice(
        self,
        a: Any,
        size: Size | None = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Draws elements of `a` along `axis`, or of `range(a)`, by chances `p`.

        Args:
            a: A count, or an array to choose from.
            size: The shape of the batch of values. Left out, there is one value.
            replace: Whether an element may be chosen again.
            p: The chance of each element. Left out, all are equal.
            axis: The axis of `a` to choose along.
            shuffle: NumPy's option. It changes nothing, as the order is always random.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.choice(3, p=np.array([0.2, 0.3, 0.5]))
        """
        only_in_kernels("Rng.choice")

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """A shuffled `range(x)`, or a local copy of `x` shuffled along `axis`.

        Args:
            x: A count, or an array.
            axis: The axis whose entries change places.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.permutation(4)
        """
        only_in_kernels("Rng.permutation")

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """A local copy of `x`, with an order of its own in each row along `axis`.

        Args:
            x: The array to copy.
            axis: The axis to shuffle along. Left out, all elements are shuffled.
            out: An array to fill instead, which may be `x`.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     return rng.permuted(np.eye(3), axis=1)
        """
        only_in_kernels("Rng.permuted")

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts an array in the order that `permutation` would give.

        Args:
            x: What is shuffled in place.
            axis: The axis whose entries change places.

        Example:
            >>> @kb.kernel
            ... def draw(rng: kb.Rng):
            ...     deck = np.arange(52)
            ...     rng.shuffle(deck)
            ...     return deck[0]
        """
        only_in_kernels("Rng.shuffle")
