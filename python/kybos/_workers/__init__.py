"""Ranks: starting them, and what they do together."""

from kybos._workers.collectives import World, world, world_of
from kybos._workers.errors import CollectiveError, RankError
from kybos._workers.start import spawn

__all__ = ["CollectiveError", "RankError", "World", "spawn", "world", "world_of"]
