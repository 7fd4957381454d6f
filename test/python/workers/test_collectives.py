import math
import threading

import numpy as np
import pytest

import kybos as kb


def raised(call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "nothing"


@pytest.mark.parametrize("size", [1, 3])
def test_objects_numbers_and_arrays(size):
    def work(rank):
        world = kb.world()
        assert (world.rank, world.size) == (rank, size)
        world.barrier()
        assert world.broadcast(lambda: rank, root=size - 1)() == size - 1
        assert world.all_gather({rank: None}) == [{r: None} for r in range(size)]
        for other, array in enumerate(world.all_gather(kb.zeros(rank))):
            assert array.shape == (other,)
            assert array.device == kb.get_current_queue().device

        assert world.all_reduce(10**30) == size * 10**30
        assert world.all_reduce(rank + 2, "prod") == math.factorial(size + 1)
        assert world.all_reduce(0.5 if rank else 0) == (size - 1) / 2
        assert world.all_reduce(-rank, op="min") == 1 - size
        highest = world.all_reduce(np.float32(rank), "max")
        assert (type(highest), highest) == (np.float32, size - 1)
        table = world.all_reduce(np.arange(6, dtype=np.int32).reshape(2, 3).T)
        assert table.dtype == np.int32
        assert table.tolist() == [[0, 3 * size], [size, 4 * size], [2 * size, 5 * size]]
        on_device = world.all_reduce(kb.asarray(np.array([True, False])))
        assert isinstance(on_device, kb.Array)
        return np.asarray(on_device).tolist()

    assert kb.spawn(work, nprocs=size) == [[size, 0]] * size


def test_float_sums_are_exact():
    random = np.random.default_rng(0)
    rows = np.ldexp(random.normal(size=(4, 5000)), random.integers(-90, 90, (4, 5000)))
    rows[3, ::2] = -rows[0, ::2]
    expected = [math.fsum(column) for column in rows.T]

    def work(rank):
        world = kb.world()
        return world.all_reduce(rows[rank]), world.all_reduce(float(rows[rank, 0]))

    for totals, first in kb.spawn(work, nprocs=4):
        assert totals.tolist() == expected
        assert first == expected[0]


def test_mistakes_raise_on_every_rank_and_the_world_goes_on():
    def work(rank):
        world = kb.world()
        return [
            raised(world.barrier if rank else lambda: world.all_gather(1)),
            raised(world.all_reduce, 1, "max" if rank else "min"),
            raised(world.all_reduce, np.zeros(2 + rank)),
            raised(world.all_reduce, 1, "mean" if rank else "sum"),
            raised(world.broadcast, threading.Lock(), root=1),
            raised(world.broadcast, 1, root=2),
            raised(world.all_reduce, np.int8(100)),
            world.all_reduce(1),
        ]

    expected = [
        "rank 0 is in all_gather, but rank 1 is in barrier",
        "rank 1 is in all_reduce(max)",
        "rank 1 is in all_reduce(sum) of f64 with shape (3",
        "there is no op 'mean'",
        "cannot pickle",
        "ValueError: the root must be a rank from 0 to 1, not 2",
        "OverflowError: the sum over the ranks does not fit in i8",
    ]
    for *errors, total in kb.spawn(work, nprocs=2):
        for error, part in zip(errors, expected, strict=True):
            assert part in error
        assert total == 2


@kb.kernel
def sample(i: kb.Index, rng: kb.Rng, scale: kb.f32):
    row = kb.local(2, kb.f32)
    row[i % 2] = rng.random()
    return math.exp(scale * rng.normal()), i, row


def estimate(items, **options):
    generator = kb.Generator(3)
    total, count, row = sample.sum(items, 9.0, generator=generator, **options)
    means = sample.mean(items, 9.0, generator=generator, **options)
    return total, count, row.tolist(), means, generator.get_state()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_across_gives_the_bits_of_one_process(size):
    cases = [1, range(7, 10_008)]
    results = kb.spawn(
        lambda rank: [estimate(items, across=kb.world()) for items in cases],
        nprocs=size,
    )
    assert results == [[estimate(items) for items in cases]] * size


def test_across_different_backends(other_device):
    def work(rank):
        return estimate(1001, across=kb.world(), device=[other_device, "native"][rank])

    assert kb.spawn(work, nprocs=2) == [estimate(1001)] * 2


def test_across_splits_the_items_and_sends_the_same_for_any_count(capsys):
    @kb.kernel
    def visit(i: kb.Index, visits: kb.Array[kb.i64]):
        kb.atomic_add(visits, 0, 1)
        return i

    def work(rank):
        world, visits, sent = kb.world(), np.zeros(1, np.int64), []
        for items in (3, 10**6):
            before = world.bytes_sent
            total = visit.sum(items, visits, across=world, progress=items > 3)
            assert total == items * (items - 1) // 2
            sent.append(world.bytes_sent - before)
        assert sent[0] == sent[1] > 0
        return visits[0]

    assert kb.spawn(work, nprocs=2) == [500_002, 500_001]
    assert capsys.readouterr().err.count("100% of 1,000,000 items") == 1


def test_across_uses_the_default_generator_of_rank_0():
    def work(rank):
        kb.manual_seed(40 + rank)
        return [sample.sum(100, 1.0, across=kb.world())[0] for _ in range(2)]

    generator = kb.Generator(40)
    expected = [sample.sum(100, 1.0, generator=generator)[0] for _ in range(2)]
    assert kb.spawn(work, nprocs=2) == [expected] * 2


def test_across_raises_on_every_rank_if_they_disagree():
    def scaled(factor):
        return kb.kernel(lambda: factor)

    def work(rank):
        generator = kb.Generator(1)
        same = {"across": kb.world(), "generator": generator}
        errors = [
            raised(scaled(rank).sum, 10, **same),
            raised(sample.sum, 10 + rank, 1.0, **same),
            raised(sample.sum, 10, 1.0 + rank, **same),
            raised(sample.sum, 10, 1.0, **same | {"generator": kb.Generator(rank)}),
            raised(sample.mean if rank else sample.sum, 10, 1.0, **same),
            raised(sample.sum, 10, "text" if rank else 1.0, **same),
        ]
        assert generator.get_state().position == 0
        return errors

    expected = [
        "CollectiveError: the ranks disagree on the kernel",
        "the items: rank 0 has range(0, 10), but rank 1 has range(0, 11)",
        "but rank 1 has `scale` = 2",
        "the generator: rank 0 has seed 0, stream 0, position 0, but rank 1 has seed 1",
        "rank 1 is in a kernel's mean",
        "expected a scalar of f32",
    ]
    for errors in kb.spawn(work, nprocs=2):
        for error, part in zip(errors, expected, strict=True):
            assert part in error


def test_across_raises_the_lowest_failing_item_on_every_rank():
    @kb.kernel
    def look_up(i: kb.Index, table: kb.Array[kb.f64]):
        return table[i]

    alone = raised(look_up.sum, 90, np.zeros(40))
    assert alone.startswith("IndexError") and "in item 40" in alone
    errors = kb.spawn(
        lambda rank: raised(look_up.sum, 90, np.zeros(40), across=kb.world()), nprocs=3
    )
    assert errors == [alone] * 3


def test_map_and_other_objects_are_refused_across():
    with pytest.raises(TypeError, match="unexpected keyword `across`"):
        sample.map(1, 1.0, across=kb.world())
    with pytest.raises(TypeError, match=r"across must be kybos.world\(\).*not bool"):
        sample.sum(1, 1.0, across=True)
