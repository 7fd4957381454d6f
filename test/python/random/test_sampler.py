import copy
import itertools
import json
import pickle

import numpy as np
import pytest

import kybos as kb
from kybos import DistributedSampler as Sampler


def samplers(length, replicas, state=None, **options):
    made = [Sampler(length, replicas, rank, **options) for rank in range(replicas)]
    for sampler in made if state else ():
        sampler.load_state_dict(state)
    return made


def in_turns(shares):
    turns = itertools.zip_longest(*shares)
    return [index for turn in turns for index in turn if index is not None]


def order_of(length, seed=0, epoch=0):
    return kb.Generator(seed).fold_in(epoch).permutation(length).tolist()


@pytest.mark.parametrize("length", [0, 1, 2, 10, 12, 257])
@pytest.mark.parametrize("replicas", [1, 3, 4, 7])
@pytest.mark.parametrize("shuffle", [True, False])
def test_ranks_take_turns_in_one_order(length, replicas, shuffle):
    order = order_of(length, seed=5) if shuffle else list(range(length))
    for options, total in [
        ({"pad": False}, length),
        ({}, length + -length % replicas),
        ({"drop_last": True}, length - length % replicas),
    ]:
        ranks = samplers(length, replicas, shuffle=shuffle, seed=5, **options)
        shares = [list(sampler) for sampler in ranks]
        assert in_turns(shares) == (order * replicas)[:total]
        for sampler, share in zip(ranks, shares, strict=True):
            assert len(sampler) == sampler.num_samples == len(share)
            assert sampler.total_size == total and list(sampler) == share


def test_seed_and_epoch_are_hashed_and_not_added():
    orders = set()
    for seed, epoch in itertools.product([0, 1, 2, 2**32, 2**64 - 1], repeat=2):
        sampler = Sampler(range(40), 1, 0, seed=seed)
        sampler.set_epoch(epoch)
        assert list(sampler) == order_of(40, seed, epoch)
        orders.add(tuple(sampler))
    assert len(orders) == 25


def test_a_pass_keeps_the_epoch_that_it_began_in():
    sampler = Sampler(30, 1, 0, with_epoch=True)
    sampler.epoch = 3
    early = iter(sampler)
    sampler.set_epoch(4)
    assert list(early) == [(3, index) for index in order_of(30, epoch=3)]
    assert sampler.state_dict()["offset"] == 0


@pytest.mark.parametrize("length", [10**12, 2**63 - 1])
def test_any_length_starts_at_once(length):
    sampler = Sampler(length, 8, 7)
    assert len(sampler) == -(-length // 8) and sampler.total_size == 8 * len(sampler)
    order = kb.Generator(0).fold_in(0).choice(length, 24, replace=False).tolist()
    assert list(itertools.islice(sampler, 3)) == order[7::8]
    sampler.load_state_dict(sampler.state_dict() | {"offset": length - 1})
    assert list(sampler) == [order[6]]


@pytest.mark.parametrize("options", [{}, {"drop_last": True}, {"order": "torch"}])
def test_a_resumed_epoch_goes_on_as_if_unbroken(options):
    sampler = Sampler(50, 3, 2, **options)
    sampler.set_epoch(4)
    whole = list(sampler)
    for count in range(len(whole) + 1):
        start = list(itertools.islice(sampler, count))
        resumed = Sampler(50, 3, 2, **options)
        resumed.load_state_dict(json.loads(json.dumps(sampler.state_dict())))
        resumed.set_epoch(resumed.epoch)
        assert len(resumed) == len(whole) - count
        assert start + list(resumed) == whole == list(resumed)


@pytest.mark.parametrize("order", ["kybos", "torch"])
@pytest.mark.parametrize("counts", [(3, 5, 2), (4, 1, 7), (1, 64, 3), (7, 7, 7)])
@pytest.mark.parametrize("steps", [0, 1, 4, 8, 99])
def test_other_numbers_of_ranks_neither_repeat_nor_miss(order, counts, steps):
    seen, state = [], None
    for replicas, limit in zip(counts, (steps, steps, None), strict=True):
        ranks = samplers(53, replicas, state, pad=False, order=order)
        seen += in_turns(list(itertools.islice(rank, limit)) for rank in ranks)
        state = ranks[0].state_dict()
        assert all(rank.state_dict() == state for rank in ranks)
    assert seen == list(Sampler(53, 1, 0, order=order))
    assert sorted(seen) == list(range(53))


def test_consumed_counts_from_the_start_of_the_latest_pass():
    order, sampler = order_of(20), Sampler(20, 2, 1)
    list(sampler)
    sampler.load_state_dict(sampler.state_dict(consumed=3))
    assert list(sampler) == order[7::2]
    sampler.load_state_dict(sampler.state_dict(consumed=2))
    assert list(sampler) == order[11::2]
    for consumed in (-1, 6):
        with pytest.raises(ValueError, match=f"from 0 to 5, but it is {consumed}"):
            sampler.state_dict(consumed)


def test_a_loaded_place_outlasts_a_peek_but_not_its_epoch():
    sampler = Sampler(20, 1, 0)
    sampler.load_state_dict(sampler.state_dict(consumed=15))
    assert next(iter(sampler)) == next(iter(sampler)) == order_of(20)[15]
    sampler.set_epoch(1)
    assert list(sampler) == order_of(20, epoch=1)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_has_the_place_and_goes_on_alone(duplicate):
    sampler = Sampler(range(20), 3, 1, seed=2, pad=False, with_epoch=True)
    sampler.set_epoch(5)
    sampler.load_state_dict(sampler.state_dict(consumed=2))
    running = iter(sampler)
    first = next(running)
    twin, state = duplicate(sampler), sampler.state_dict()
    rest = list(running)
    assert twin.state_dict() == state and twin.dataset == range(20)
    assert list(twin) == [first, *rest]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"length": 11}, "saved with the length 11, but this sampler has 10"),
        ({"seed": 1}, "the seed 1"),
        ({"shuffle": False}, "the shuffle off"),
        ({"order": "torch"}, "the order torch"),
        ({"version": 2}, "the stream version 2"),
        ({"offset": 11}, "offset must be from 0 to 10"),
    ],
)
def test_the_state_of_another_order_is_refused(change, message):
    sampler = Sampler(10, 1, 0)
    state = sampler.state_dict()
    with pytest.raises(ValueError, match=message):
        sampler.load_state_dict(state | {"epoch": 9} | change)
    assert sampler.state_dict() == state


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: Sampler(10, 2, 2), ValueError, "rank must be from 0 to 1, not 2"),
        (lambda: Sampler(10, 2, -1), ValueError, "rank must be"),
        (lambda: Sampler(10, 0, 0), ValueError, "replicas must be 1 or more"),
        (lambda: Sampler(-1, 1, 0), ValueError, "length is negative"),
        (lambda: Sampler(iter([]), 1, 0), TypeError, "must have a length or be one"),
        (lambda: Sampler(10, 1, 0, seed=-1), ValueError, "a seed must be in"),
        (lambda: Sampler(10, 1, 0, order="numpy"), ValueError, "'kybos' or 'torch'"),
        (lambda: Sampler(214_748_364, 1, 0, order="torch"), ValueError, "only below"),
        (
            lambda: Sampler(9, 1, 0, seed=2**64 - 1, order="torch").set_epoch(1),
            ValueError,
            "sum of the seed and the epoch",
        ),
        (lambda: Sampler(10, 1, 0).set_epoch(-1), ValueError, "the epoch must be in"),
        (lambda: Sampler(10, 1, 0).load_state_dict({}), ValueError, "has no 'version'"),
        (lambda: Sampler(10, 1, 0).load_state_dict(None), TypeError, "not NoneType"),
        (lambda: setattr(Sampler(10, 1, 0), "rank", 0), AttributeError, "when it is"),
    ],
)
def test_misuses(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_a_data_set_that_has_grown_is_refused():
    sampler = Sampler([1, 2], 1, 0)
    sampler.dataset.append(3)
    with pytest.raises(ValueError, match="had 2 samples and now has 3"):
        iter(sampler)


def test_the_defaults_are_the_launchers_and_need_no_pytorch(run_python):
    script = """
        import sys
        import kybos as kb

        def own_share(rank):
            return list(kb.DistributedSampler(10, order="torch"))

        if __name__ == "__main__":
            assert len(own_share(0)) == 10
            print(kb.spawn(own_share, nprocs=3), "torch" in sys.modules)
    """
    # What PyTorch gives.
    shares = [[4, 5, 0, 2], [1, 3, 8, 4], [7, 9, 6, 1]]
    assert run_python(script).stdout == f"{shares} False\n"


@pytest.mark.parametrize("length", [0, 1, 2, 10, 1001, 100_003])
@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize("shuffle", [False, True])
def test_the_torch_order_is_pytorchs(need, length, drop_last, shuffle):
    theirs = need("torch").utils.data.DistributedSampler
    for replicas, rank, seed, epoch in [
        (1, 0, 0, 0),
        (3, 2, 7, 5),
        (8, 5, 2**32 - 1, 2),
        (2, 0, 2**63 + 12345, 2**40),
    ]:
        arguments = (range(length), replicas, rank, shuffle, seed, drop_last)
        pair = theirs(*arguments), Sampler(*arguments, order="torch")
        for sampler in pair:
            sampler.set_epoch(epoch)
        assert list(pair[0]) == list(pair[1]) and len(pair[0]) == len(pair[1])
        for name, value in vars(pair[0]).items():
            assert getattr(pair[1], name) == value


def test_the_defaults_are_those_of_torch_distributed(need):
    distributed = need("torch").distributed
    # This registers PyTorch's own process group for tests, which has no peers.
    from torch.testing._internal.distributed.fake_pg import FakeStore

    distributed.init_process_group("fake", rank=2, world_size=5, store=FakeStore())
    try:
        assert (Sampler(10).rank, Sampler(10).num_replicas) == (2, 5)
        assert (Sampler(10, 3).rank, Sampler(10, rank=0).num_replicas) == (2, 5)
    finally:
        distributed.destroy_process_group()
    assert (Sampler(10).rank, Sampler(10).num_replicas) == (0, 1)


@pytest.fixture
def load(need):
    def load(dataset, sampler, workers, **options):
        return need("torch").utils.data.DataLoader(
            dataset, sampler=sampler, num_workers=workers, **options
        )

    return load


@pytest.mark.parametrize("batch_size", [None, 4])
def test_a_prefetching_loader_resumes_from_what_was_consumed(load, batch_size):
    def run(sampler, steps=None):
        loader = load(range(101), sampler, 2, batch_size=batch_size)
        count = len(loader)
        batches = list(itertools.islice(loader, steps))
        assert len(batches) == (steps or count)
        return [int(index) for batch in batches for index in np.ravel(batch)]

    ranks = samplers(101, 2, pad=False)
    shares = [run(sampler, steps=3) for sampler in ranks]
    state = ranks[0].state_dict(consumed=len(shares[0]))
    assert ranks[0].state_dict()["offset"] > state["offset"]
    rest = [run(sampler) for sampler in samplers(101, 3, state, pad=False)]
    assert in_turns(shares) + in_turns(rest) == order_of(101)


class Noisy:
    def __len__(self):
        return 12

    def __getitem__(self, key):
        epoch, index = key
        generator = kb.Generator(1234).fold_in(epoch).fold_in(index)
        return index, generator.normal(), np.asarray(generator.random(3))


def test_augmentation_follows_the_epoch_and_not_the_workers(load):
    def two_epochs(workers, **options):
        sampler = Sampler(Noisy(), 1, 0, with_epoch=True)
        loader = load(Noisy(), sampler, workers, batch_size=5, **options)
        epochs = []
        for epoch in range(2):
            sampler.set_epoch(epoch)
            rows = [
                zip(*(column.tolist() for column in batch), strict=True)
                for batch in loader
            ]
            epochs.append(sorted(itertools.chain(*rows)))
        return epochs

    first, second = alone = two_epochs(0)
    assert two_epochs(1) == two_epochs(2, persistent_workers=True) == alone
    assert [row[0] for row in first] == list(range(12))
    assert len({row[1] for row in first + second}) == 24


@pytest.mark.filterwarnings("ignore:.*set_vital")
@pytest.mark.parametrize(("length", "batches"), [(20, None), (22, None), (20, 2)])
def test_a_stateful_loader_resumes_without_repeating(need, length, batches):
    need("torchdata")
    from torchdata.stateful_dataloader import StatefulDataLoader

    def make():
        sampler = Sampler(length, 1, 0)
        loader = StatefulDataLoader(range(length), 4, sampler=sampler, drop_last=True)
        return sampler, loader

    sampler, loader = make()
    first = iter(loader)
    list(itertools.islice(first, batches))
    saved = loader.state_dict()
    epoch = 0 if batches else 1
    sampler.set_epoch(epoch)
    expected = [batch.tolist() for batch in (first if batches else loader)]

    sampler, loader = make()
    loader.load_state_dict(saved)
    sampler.set_epoch(epoch)
    assert [batch.tolist() for batch in loader] == expected != []


def test_an_earlier_state_still_sets_the_epoch():
    sampler = Sampler(10, 1, 0)
    first, state = list(sampler), sampler.state_dict()
    sampler.set_epoch(5)
    sampler.load_state_dict(state)
    sampler.set_epoch(sampler.epoch)
    assert (list(sampler), list(sampler), sampler.epoch) == ([], first, 0)
