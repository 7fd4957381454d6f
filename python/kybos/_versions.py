"""Launches of a kernel that has records or tuples, or a version for each size."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from kybos import _native
from kybos._flattening import align, flattener, is_composite
from kybos._launchable import Launchable, Prepared
from kybos._layouts import leaves_of
from kybos._types import ArrayAnnotation

if TYPE_CHECKING:
    from kybos._frontend import ShapesNeeded, Translation

OPTIONS = ("generator", "device", "across", "progress")
_MAX_VERSIONS = 256

_Shapes: TypeAlias = dict[int, tuple[int, ...]]
"""Of each leaf that is an array, by its place."""


class _Leaf(inspect.Parameter):
    """A parameter whose name is a path, such as `model.vol`."""

    def __init__(self, path: str) -> None:
        super().__init__("leaf", self.POSITIONAL_ONLY)
        self._name = path


class _Version(Launchable):
    """Never stale itself, so that it keeps the extents that it was chosen for."""

    def __init__(self, name: str, translation: Translation, paths: list[str]) -> None:
        super().__init__(name, lambda: translation)
        compiled = self._adopt(translation, inspect.Signature(list(map(_Leaf, paths))))
        self.written = compiled.written
        self.is_outdated, self._is_stale = translation.is_stale, lambda: False


def is_plain(translation: Translation) -> bool:
    """Whether the native launch can take the user's call as it is."""
    meanings = translation.meanings.values()
    return not translation.rebuild and not any(map(is_composite, meanings))


class Versions:
    """Takes a call apart, and chooses the compilation for its arrays' extents."""

    def __init__(self, owner: Launchable, outline: Translation | ShapesNeeded) -> None:
        self._owner, self._name = owner, owner._name
        self._signature = outline.signature
        meanings = {x: outline.meanings[x] for x in self._signature.parameters}
        self._flatteners = {x: flattener(y, x) for x, y in meanings.items()}
        leaves = [leaf for x, y in meanings.items() for leaf in leaves_of(y, x)]
        kinds = [x.kind for x in self._signature.parameters.values()]
        self._positional = len(kinds) - kinds.count(inspect.Parameter.KEYWORD_ONLY)
        self._paths = [path for path, _ in leaves]
        self._ranks = {
            place: meaning.rank
            for place, (_, meaning) in enumerate(leaves)
            if isinstance(meaning, ArrayAnnotation)
        }
        # An offloader in Python would call the function with the flat arguments.
        is_flat = not any(map(is_composite, meanings.values()))
        self._function = owner._offered if is_flat else None
        self._axes: tuple[tuple[int, int], ...] = ()
        """The leaf and the axis of each extent that some version has assumed."""
        self._versions: dict[object, _Version] = {}
        self._first: _Version | None = None
        self._latest: _Version | None = None
        if not isinstance(outline, Exception):
            self._add(outline, {})

    def is_stale(self) -> bool:
        return self._first is None or self._first.is_outdated()

    def run(self, mode: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """A call of `map`, `sum`, `mean` or `launch`."""
        options = {name: kwargs.pop(name) for name in OPTIONS if name in kwargs}
        try:
            if not args:
                raise self._misfit("the items are missing, which must come first")
            call = self.prepare(args[1:], kwargs)
        except Exception as error:
            if isinstance(world := options.get("across"), _native.WorldBase):
                _native.world_refuse(world, str(error))
            raise
        launch = getattr(_native.Launcher, mode)
        flat = launch(call.launchable, args[0], *call.args, **options)
        call.write_back()
        return call.result.pack(flat) if isinstance(flat, tuple) else flat

    def prepare(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Prepared:
        arguments = self._bind(args, kwargs)
        try:
            splits = zip(self._flatteners.values(), arguments, strict=True)
            leaves = [leaf for split, value in splits for leaf in split(value)]
            shapes = self._shapes_of(leaves) if self._axes or not self._first else {}
        except (TypeError, ValueError) as error:
            raise type(error)(f"in a launch of `{self._name}`, {error}") from None
        version = self._latest = self._choose(shapes)
        write_back = align(leaves, self._ranks, version.written, self._paths)
        return Prepared(version, tuple(leaves), {}, version._results, write_back)

    def stages(self, target: str) -> dict[str, str]:
        if self._latest is None:
            raise ValueError(
                f"`{self._name}` is compiled for the sizes of its arrays, so launch "
                "it first; `ir` then shows the version that ran last"
            )
        stages: dict[str, str] = self._latest._compiled.stages(target)
        return stages

    def _misfit(self, problem: str) -> TypeError:
        names = ", ".join(["items", *self._signature.parameters])
        return TypeError(
            f"kernel `{self._name}` is launched with ({names}), but {problem}"
        )

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterable[Any]:
        if not kwargs and len(args) == self._positional == len(self._flatteners):
            return args
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise self._misfit(f"this call does not fit: {error}") from None
        if len(bound.arguments) < len(self._flatteners):
            bound.apply_defaults()
        return bound.arguments.values()

    def _shapes_of(self, leaves: list[Any]) -> _Shapes:
        shapes = {}
        for place, rank in self._ranks.items():
            leaf = leaves[place]
            shape = (leaf if hasattr(leaf, "shape") else _native.as_operand(leaf)).shape
            if len(shape) != rank:
                raise TypeError(
                    f"`{self._paths[place]}` must be an array of rank {rank}, not "
                    f"{type(leaf).__name__} of shape {tuple(shape)}"
                )
            shapes[place] = tuple(shape)
        return shapes

    def _key(self, shapes: _Shapes) -> object:
        return self._axes, *(int(shapes[place][axis]) for place, axis in self._axes)

    def _choose(self, shapes: _Shapes) -> _Version:
        version = self._versions.get(self._key(shapes))
        if version and (version is self._first or not version.is_outdated()):
            return version
        named = {self._paths[place]: shape for place, shape in shapes.items()}
        translation = self._owner._translated(shapes=named)
        assert not isinstance(translation, Exception)
        return self._add(translation, shapes)

    def _add(self, translation: Translation, shapes: _Shapes) -> _Version:
        version = self._latest = _Version(self._name, translation, self._paths)
        version._offered = self._function
        assumed = {
            (self._paths.index(path), axis) for path, axis in translation.extents
        }
        self._axes = tuple(sorted(assumed.union(self._axes)))
        if len(self._versions) >= _MAX_VERSIONS:
            self._versions.clear()
        self._versions[self._key(shapes)] = version
        self._first = self._first or version
        return version
