"""`Sample`. The runtime answers with flat lists, which this puts in shape."""

from __future__ import annotations

import contextlib
import copy
import math
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kybos import _native
from kybos._operands import read
from kybos._samples import forms, gradients
from kybos._samples.histogram import Histogram as Histogram
from kybos._samples.histogram import find_edges, needs_extremes
from kybos._samples.origin import Origin
from kybos._workers import world_of

if TYPE_CHECKING:
    from kybos._rng import Rng

_Watch = Callable[[float], None] | None
_Method = Literal["pathwise", "score"]
_Mode = Literal["forward", "reverse"] | None
_BYTES_IN_PIECE = 1 << 24


class Sample:
    """The array that `map` would give, without storing it. `k.sample` makes one.

    Each question runs the items again. Its answer is exact, and has the form of the
    kernel's result: an array for an array, and a tuple or a record for one of those.
    Positions count from the sample's first item, as they do in the array.

    Example:
        >>> @kb.kernel
        ... def square(i: kb.Index):
        ...     return float(i * i)
        >>> s = square.sample(5)
        >>> print(s.sum(), s.max(), s.argmax(), s[3], s[:2].sum())
        30.0 16.0 4 9.0 1.0
    """

    def __init__(
        self,
        kernel: Any,
        items: SupportsIndex | range,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        *,
        generator: Any = None,
        device: Any = None,
        across: Any = None,
        progress: bool = False,
        copies: bool = True,
    ) -> None:
        across = world_of(across, device)
        options = {"generator": generator, "device": device}
        self._origin = Origin(kernel, items, args, kwargs, options, across, copies)
        self._flat, self._form = self._origin.flat, self._origin.form
        self._shows_progress = bool(progress) and (across is None or across.rank == 0)
        # The keys of `result` that lead here from the kernel's whole result.
        self._path: tuple[int | str, ...] = ()

    @property
    def items(self) -> range:
        """The items' numbers, which a `kb.Index` and a failure's message give."""
        return range(*self._flat.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        chosen = "".join(f".result({key!r})" for key in self._path)
        return f"<Sample {self._origin.name}.sample({self.items}){chosen}>"

    def __getitem__(self, key: SupportsIndex | slice) -> Any:
        """One item's results, or for a slice a shorter sample."""
        if not isinstance(key, slice):
            return self._shaped(self._flat.at(forms.index_in(len(self), key, "item")))
        begin, end, step = key.indices(len(self))
        if step != 1:
            raise ValueError("a slice of a sample must have a step of 1")
        shorter = copy.copy(self)
        shorter._flat = self._flat.slice(begin, max(begin, end))
        return shorter

    def __iter__(self) -> Iterator[Any]:
        for _, arrays in self._pieces(None):
            for leaves in zip(*map(np.asarray, arrays), strict=True):
                yield forms.fill(self._form, leaves)

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]:
        raise TypeError(
            "a sample is not stored; use its own methods, or store it with to_array()"
        )

    def result(self, key: int | str) -> Sample:
        """The sample of one part of the kernel's result.

        Args:
            key: An index into a tuple or an array, or the name of a field, such as
                "place.x".

        Example:
            >>> @kb.kernel
            ... def pair(i: kb.Index):
            ...     return i, 10 * i
            >>> pair.sample(3).result(1).sum()
            30
        """
        part = copy.copy(self)
        part._path += (key,)
        if self._form is not None:
            part._form, before = forms.find(self._form, key)
            part._flat = self._flat.select(before, len(forms.leaves_of(part._form)))
        elif shape := self._flat.results[0][1]:
            part._flat = self._flat.select_row(forms.index_in(shape[0], key, "result"))
        else:
            raise TypeError("the sample's result is one number, which has no parts")
        return part

    def sum(self) -> Any:
        """The exact sum, as the kernel's own `sum` gives it."""
        with self._watch() as watch:
            return forms.fill(self._form, self._flat.sum(watch))

    def mean(
        self,
        *,
        stderr: float | None = None,
        control: tuple[int | str, float] | None = None,
    ) -> Any:
        """An `Estimate`, as the kernel's own `mean` gives it.

        Args:
            stderr: The error to stop at. The sample runs the first of a fixed series of
                prefixes in which no error is above it, and warns if there is none.
            control: `(j, known_mean)` makes result `j`, whose true mean is known, a
                control variate that lowers the errors of the others.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> s.mean().value
            6.0
        """
        known = None if control is None else self._find_control(control)
        wanted = None if stderr is None else float(stderr)
        with self._watch() as watch:
            estimates = self._flat.mean(watch, wanted, known)
        if wanted is not None:
            worst = np.max([np.max(x.stderr, initial=0) for x in estimates])
            if not worst <= wanted:
                _warn_of_error(float(worst), wanted, len(self))
        return forms.fill(self._form, estimates)

    def grad(
        self, *names: str, method: _Method = "pathwise", mode: _Mode = None
    ) -> dict[str, Any]:
        """Estimates the derivative of the mean by each parameter that is named.

        The first call for some names compiles a second kernel, which runs the same
        items with the same draws.

        Args:
            *names: Parameters of the kernel that are floats or arrays of floats.
                `"model.vol"` names a record's field, and `"model"` stands for each of
                its float fields.
            method: `"pathwise"` differentiates through continuous draws. `"score"`
                holds every draw fixed, which allows a result that jumps but usually
                has a larger error.
            mode: `"forward"` suits few inputs, and `"reverse"` suits few results. Left
                out, it is reverse if an array is named, and forward otherwise.

        Returns:
            A dict from each name to an `Estimate`, or to a tuple or a record of them
            if the kernel returns one. An array's estimate has the array's shape.

        Raises:
            CompileError: The result can jump as a named parameter changes, so the
                method would give a wrong derivative.

        Example:
            >>> @kb.kernel(default_float=kb.f64)
            ... def square(rng: kb.Rng, sd: float):
            ...     return rng.normal(0.0, sd) ** 2
            >>> s = square.sample(10**6, 3.0, generator=kb.Generator(1))
            >>> round(s.grad("sd")["sd"].value, 1)
            6.0
        """
        return self._gradient(names, method, mode, wants_value=False)[1]

    def value_and_grad(
        self, *names: str, method: _Method = "pathwise", mode: _Mode = None
    ) -> tuple[Any, dict[str, Any]]:
        """Gives what `mean` and `grad` do, usually from one pass over the items.

        Args:
            *names: The parameters to differentiate by, as for `grad`.
            method: `"pathwise"` or `"score"`, as for `grad`.
            mode: `"forward"`, `"reverse"` or None, as for `grad`.

        Returns:
            The estimate of the mean, with the very bits that `mean` gives, and the
            dict that `grad` gives.

        Example:
            >>> @kb.kernel(default_float=kb.f64)
            ... def square(rng: kb.Rng, sd: float):
            ...     return rng.normal(0.0, sd) ** 2
            >>> s = square.sample(10**6, 3.0, generator=kb.Generator(1))
            >>> value, gradient = s.value_and_grad("sd")
            >>> round(value.value, 1), round(gradient["sd"].value, 1)
            (9.0, 6.0)
        """
        value, derivatives = self._gradient(names, method, mode, wants_value=True)
        return forms.fill(self._form, value), derivatives

    def var(self, ddof: int = 1) -> Any:
        """The exact variance, rounded once.

        Args:
            ddof: The divisor is the number of items less this.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> print(s.var())
            43.5
        """
        with self._watch() as watch:
            values = self._flat.spreads(watch, operator.index(ddof), takes_root=False)
        return self._shaped(values, float)

    def std(self, ddof: int = 1) -> Any:
        """The root of the exact variance, rounded once.

        Args:
            ddof: The divisor is the number of items less this.
        """
        with self._watch() as watch:
            values = self._flat.spreads(watch, operator.index(ddof), takes_root=True)
        return self._shaped(values, float)

    def cov(self, ddof: int = 1) -> NDArray[np.float64]:
        """The covariance matrix of all the numbers in a result, each rounded once.

        Args:
            ddof: The divisor is the number of items less this.
        """
        with self._watch() as watch:
            entries = self._flat.covariance(watch, operator.index(ddof))
        return np.array(entries).reshape((math.isqrt(len(entries)),) * 2)

    def min(self) -> Any:
        """The least value, or NaN if there is a NaN."""
        return self._shaped([x[0] for x in self._extremes()])

    def max(self) -> Any:
        """The greatest value, or NaN if there is a NaN."""
        return self._shaped([x[1] for x in self._extremes()])

    def argmin(self) -> Any:
        """The first position of the least value, or of a NaN."""
        return self._shaped([x[2] for x in self._extremes()], int)

    def argmax(self) -> Any:
        """The first position of the greatest value, or of a NaN."""
        return self._shaped([x[3] for x in self._extremes()], int)

    def find_nonfinite(self) -> int | None:
        """The first position with an infinity or a NaN among its results, or None."""
        with self._watch() as watch:
            return self._flat.find_nonfinite(watch)

    def quantile(self, q: ArrayLike) -> Any:
        """The least value that a fraction `q` of the items does not exceed.

        It is `np.quantile(values, q, axis=0, method="inverted_cdf")`, to the bit.

        Args:
            q: A fraction from 0 to 1, or an array of them.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> print(s.quantile(0.5))
            4.0
        """
        chances = read(q, float)
        with self._watch() as watch:
            values = self._flat.quantiles(watch, chances.ravel().tolist())
        return self._shaped(values, leading=chances.shape)

    def tail_mean(self, q: ArrayLike) -> Any:
        """The exact mean of the values at or above `quantile(q)`, rounded once.

        Args:
            q: A fraction from 0 to 1, or an array of them.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> print(s.tail_mean(0.8))
            12.5
        """
        chances = read(q, float)
        with self._watch() as watch:
            values = self._flat.tail_means(watch, chances.ravel().tolist())
        return self._shaped(values, float, chances.shape)

    def histogram(
        self, bins: ArrayLike = 10, range: tuple[float, float] | None = None
    ) -> Any:
        """`np.histogram`'s counts and edges, as a `Histogram`, for each number.

        Args:
            bins: A number of equal bins, or their edges.
            range: The ends of equal bins. Left out, one more pass over the items finds
                the least and the greatest value.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> s.histogram([0, 5, 20]).counts.tolist()
            [3, 2]
        """
        if any(shape for _, shape in self._flat.results):
            raise TypeError(
                "a histogram is of one number, but the sample's result has an array; "
                "choose an element with result(j)"
            )
        dtypes = [dtype for dtype, _ in self._flat.results]
        # NumPy refuses bad bins here, before any item has run.
        scans = needs_extremes(bins, range) and len(self) > 0
        edges = [find_edges(np.empty(0, dtype), bins, range) for dtype in dtypes]
        with self._watch() as watch:
            if scans:
                extremes = self._flat.extremes(watch and _within(watch, 0, 0.5))
                edges = [
                    find_edges(np.array(found[:2], dtype), bins, range)
                    for dtype, found in zip(dtypes, extremes, strict=True)
                ]
                watch = watch and _within(watch, 0.5, 1)
            counts = self._flat.histogram(watch, [x.tolist() for x in edges])
        arrays = [np.array(x, np.int64) for x in counts]
        return forms.fill(self._form, map(Histogram, arrays, edges))

    def to_array(self, out: Any = None) -> Any:
        """Stores the results after all, as `map` would.

        Args:
            out: Arrays in the form of the result, to fill and return. They may be
                Kybos's or NumPy's, and a `np.memmap` too.

        Example:
            >>> @kb.kernel
            ... def square(i: kb.Index):
            ...     return float(i * i)
            >>> s = square.sample(5)
            >>> s.to_array().tolist()
            [0.0, 1.0, 4.0, 9.0, 16.0]
        """
        if out is None:
            with self._watch() as watch:
                return forms.fill(self._form, self._flat.to_arrays(watch))
        targets = forms.leaves_of(out)
        _check_targets(targets, len(self), self._flat.results)
        with self._watch() as watch:
            for first, arrays in self._pieces(watch):
                for target, array in zip(targets, arrays, strict=True):
                    target[first : first + len(array)] = array
        return out

    def debug(self, i: SupportsIndex) -> Any:
        """Runs the item at position `i` in CPython, and gives its results.

        It has the same draws and arithmetic as the compiled item, and `print`,
        `breakpoint()` and tracebacks work. It warns if the outcome differs.

        Args:
            i: The item's position in the sample.
        """
        from kybos._debugging import debug

        value = debug(self._origin, self.items[forms.index_in(len(self), i, "item")])
        for key in self._path:
            value = forms.part_of(value, key)
        return value

    def rng(self, i: SupportsIndex) -> Rng:
        """The stream of the item at position `i`, to draw from in CPython.

        Args:
            i: The item's position in the sample.
        """
        from kybos._debugging import stream_of

        return stream_of(self._origin, self.items[forms.index_in(len(self), i, "item")])

    @contextlib.contextmanager
    def _watch(self) -> Iterator[_Watch]:
        if not self._shows_progress:
            yield None
            return
        from kybos._progress import Bar

        bar, succeeded = Bar(self._origin.name, len(self)), False
        try:
            yield lambda share: bar.show(int(share * len(self)))
            succeeded = True
        finally:
            bar.close(succeeded)

    def _gradient(
        self, names: Sequence[str], method: str, mode: str | None, wants_value: bool
    ) -> tuple[list[_native.Estimate], dict[str, Any]]:
        kernel = gradients.kernel_for(self._flat, names, method, mode)
        with self._watch() as watch:
            value, flat = self._flat.gradient(watch, kernel, wants_value)
        return value, {name: forms.fill(self._form, x) for name, x in flat.items()}

    def _extremes(self) -> list[Any]:
        with self._watch() as watch:
            return self._flat.extremes(watch)

    def _pieces(self, watch: _Watch) -> Iterator[tuple[int, list[_native.Array]]]:
        size = sum(x.itemsize * math.prod(shape) for x, shape in self._flat.results)
        length = max(_BYTES_IN_PIECE // max(size, 1), 1)
        for first in range(0, len(self), length):
            end = min(first + length, len(self))
            own = watch and _within(watch, first / len(self), end / len(self))
            yield first, self._flat.slice(first, end).to_arrays(own)
            if own:
                own(1)

    def _shaped(
        self,
        columns: list[Any],
        kind: type | None = None,
        leading: tuple[int, ...] = (),
    ) -> Any:
        """Each column has a value, or an array of them of the shape `leading`.

        They get the Python type `kind`, else their result's own.
        """

        def shape_all() -> list[Any]:
            leaves, first = [], 0
            for dtype, shape in self._flat.results:
                own = columns[first : first + math.prod(shape)]
                first += len(own)
                array = np.array(own, kind or dtype).T.reshape(leading + shape)
                leaves.append(array.item() if kind and not array.ndim else array[()])
            return leaves

        return forms.fill(self._form, _native.call_in_default_float_modes(shape_all))

    def _find_control(self, control: tuple[int | str, float]) -> tuple[int, float]:
        """Its column, and its mean."""
        if not isinstance(control, tuple | list) or len(control) != 2:
            raise TypeError("write control=(j, known_mean), where j names a result")
        key, mean = control
        shapes = [shape for _, shape in self.result(key)._flat.results]
        if shapes != [()]:
            raise TypeError(f"a control is one number, but result {key!r} has several")
        if self._form is None:
            length = self._flat.results[0][1][0]
            return forms.index_in(length, key, "result"), float(mean)
        before = self._flat.results[: forms.find(self._form, key)[1]]
        return sum(math.prod(shape) for _, shape in before), float(mean)


def _within(watch: Callable[[float], None], begin: float, end: float) -> Any:
    return lambda share: watch(begin + share * (end - begin))


def _warn_of_error(error: float, wanted: float, count: int) -> None:
    text = f"the standard error is {error:.3g}, so it did not reach {wanted:.3g}; "
    if math.isnan(error):
        text += "it needs two items or replicates, and values that are all finite"
    else:
        ratio = error / wanted
        text += f"about {count * ratio * ratio:.2g} independent items would reach it"
    warnings.warn(text, RuntimeWarning, stacklevel=3)


def _check_targets(targets: list[Any], count: int, results: list[Any]) -> None:
    if len(targets) != len(results):
        raise ValueError(f"`out` must hold {len(results)} arrays, not {len(targets)}")
    for target, (dtype, shape) in zip(targets, results, strict=True):
        if not isinstance(target, np.ndarray | _native.Array):
            raise TypeError(
                f"`out` must hold NumPy or Kybos arrays, not {type(target).__name__}"
            )
        if target.dtype != dtype:
            raise TypeError(f"`out` must have the type {dtype}, not {target.dtype}")
        if target.shape != (count, *shape):
            raise ValueError(
                f"`out` must have the shape {(count, *shape)}, not {target.shape}"
            )
