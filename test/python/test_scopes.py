import asyncio
import contextlib
import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kybos as kb


@kb.kernel
def inverse(i: kb.Index, pole: int):
    return 1 // (i - pole)


def queues(count):
    """Each has a thread count of its own: 11, 12 and so on."""
    return [kb.Queue("native", threads=11 + i) for i in range(count)]


def logging_hook(log, name, fails_at=None):
    @contextlib.contextmanager
    def hook(queue):
        assert kb.get_current_queue() == queue
        log.append(f"+{name}")
        if fails_at == "entry":
            raise KeyError(name)
        try:
            yield
        finally:
            assert kb.get_current_queue() == queue
            log.append(f"-{name}")
            if fails_at == "exit":
                raise KeyError(name)

    return hook


def test_scopes_nest():
    outside, (queue,) = kb.get_current_queue(), queues(1)
    assert kb.nested_context_factories == [] and not kb.is_in_device_context()
    with kb.device_context("native:cpu:1") as outer:
        assert outer == kb.Device("native:cpu:1").default_queue
        with kb.device_context(queue) as inner:
            assert inner is queue and kb.get_current_queue() == queue
            assert kb.get_num_activated_queues() == 2
        assert inverse.map(1, 5).device == outer.device
        assert (kb.get_current_backend(), kb.get_current_device_type()) == (
            kb.Backend.native,
            kb.DeviceType.cpu,
        )
    assert kb.get_current_queue() == outside and kb.get_num_activated_queues() == 0


def test_a_bad_device_enters_nothing():
    with pytest.raises(kb.DeviceError), kb.device_context("tpu"):
        pass
    with pytest.raises(TypeError, match="not NoneType"):
        kb.device_context(None)


def test_the_global_queue_reaches_every_thread():
    before, (queue,) = kb.get_current_queue(), queues(1)
    kb.set_global_queue(queue)
    try:
        with kb.device_context("native:1"), ThreadPoolExecutor() as pool:
            assert pool.submit(kb.get_current_queue).result() == queue
    finally:
        kb.set_global_queue(before)


def test_one_object_is_entered_again_and_by_many_threads():
    scope, barrier = kb.device_context("native:1"), threading.Barrier(4, timeout=60)

    def visit(queue):
        with scope, kb.device_context(queue), scope:
            barrier.wait()
            assert kb.get_num_activated_queues() == 3
        with kb.device_context(queue):
            barrier.wait()
            return kb.get_current_queue()

    own = queues(4)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(visit, own)) == own


def test_interleaved_tasks_and_native_code_agree(extension):
    current_threads = ctypes.CDLL(extension).currentThreads

    async def visit(queue):
        with kb.device_context(queue):
            for _ in range(3):
                await asyncio.sleep(0)
                # First, so that no call of Kybos's own has noticed the switch.
                assert current_threads() == queue.threads
                await asyncio.sleep(0)
                assert kb.get_current_queue() == queue
            assert await asyncio.to_thread(current_threads) == queue.threads
        return kb.get_num_activated_queues()

    async def main():
        with kb.device_context("native:1"):
            return await asyncio.gather(*map(visit, queues(3)))

    assert asyncio.run(main()) == [1, 1, 1]
    assert current_threads() == kb.get_current_queue().threads == 2


def test_cpp_hooks_see_pythons_scopes(extension):
    library, seen = ctypes.CDLL(extension), []
    report = ctypes.CFUNCTYPE(None, ctypes.c_uint)(
        lambda threads: seen.append((threads, kb.get_current_queue().threads))
    )
    library.setHook(report)
    try:
        with kb.device_context(queues(1)[0]):
            pass
    finally:
        library.setHook(None)
    assert seen == [(11, 11)]


def test_as_a_decorator():
    scope = kb.device_context("native:1")

    @scope
    def depth(calls):
        """Counts."""
        return depth(calls - 1) if calls else kb.get_num_activated_queues()

    @scope
    async def device():
        await asyncio.sleep(0)
        return kb.get_current_queue().device

    assert (depth(2), depth.__doc__) == (3, "Counts.")
    assert asyncio.run(device()) == kb.Device("native:1")
    with pytest.raises(TypeError, match="generator"):
        scope(lambda: (yield))


def test_scopes_are_left_in_order():
    first, second = kb.device_context("native:0"), kb.device_context("native:1")
    with first, second:
        with pytest.raises(RuntimeError, match="after the scopes inside it"):
            first.__exit__(None, None, None)
        assert kb.get_num_activated_queues() == 2


def test_the_end_of_a_scope_raises_what_nothing_else_has():
    with pytest.raises(ZeroDivisionError, match="item 500"), kb.device_context("cpu"):
        inverse.map(1000, 500)
    with pytest.raises(KeyError), kb.device_context("cpu") as queue:
        inverse.map(1000, 500)
        raise KeyError
    with pytest.raises(ZeroDivisionError):
        queue.wait()


def test_hooks_fire_in_order_and_only_on_entry():
    log = []
    kb.nested_context_factories += [logging_hook(log, name) for name in "ab"]
    inverse.sum(1, 5)
    with kb.device_context("native:1"):
        kb.nested_context_factories.clear()
        log.append("body")
    assert log == ["+a", "+b", "body", "-b", "-a"]


@pytest.mark.parametrize(
    ("fails_at", "expected"), [("entry", "+a+b-a"), ("exit", "+a+b+c-c-b-a")]
)
def test_a_failing_hook_leaves_the_others(fails_at, expected):
    log = []
    kb.nested_context_factories += [
        logging_hook(log, name, fails_at if name == "b" else None) for name in "abc"
    ]
    with pytest.raises(KeyError, match="b"), kb.device_context("native:1"):
        pass
    assert "".join(log) == expected
    assert kb.get_current_queue().device == kb.Device("native:0")


def test_what_is_no_hook_raises_as_python_does():
    with pytest.raises(Exception, match="context manager") as from_python:
        contextlib.ExitStack().enter_context(5)
    for bad, error, message in [
        (5, TypeError, "'int' object is not callable"),
        (lambda queue: 5, from_python.type, str(from_python.value)),
    ]:
        log = []
        kb.nested_context_factories[:] = [logging_hook(log, "a"), bad]
        with pytest.raises(error) as raised, kb.device_context("native:1"):
            log.append("body")
        assert str(raised.value) == message
        assert log == ["+a", "-a"] and not kb.is_in_device_context()


def test_a_hook_sees_the_error_and_cannot_suppress_it():
    seen = []

    class Swallow(contextlib.AbstractContextManager):
        def __exit__(self, kind, error, traceback):
            seen.append(kind)
            return True

    kb.nested_context_factories.append(lambda queue: Swallow())
    with pytest.raises(KeyError), kb.device_context("cpu"):
        raise KeyError
    with pytest.raises(ZeroDivisionError), kb.device_context("cpu"):
        inverse.map(1000, 500)
    assert seen == [KeyError, ZeroDivisionError]


def test_a_hook_may_visit_another_scope_but_not_stay():
    def visit(queue):
        if kb.get_num_activated_queues() == 1:
            with kb.device_context("native:0"):
                pass
            assert kb.get_current_queue() == queue
        return contextlib.nullcontext()

    def stay(queue):
        is_outer = kb.get_num_activated_queues() == 1
        return kb.device_context("native:0") if is_outer else contextlib.nullcontext()

    kb.nested_context_factories.append(visit)
    with kb.device_context("native:1") as queue:
        assert kb.get_current_queue() == queue
    kb.nested_context_factories.append(stay)
    with pytest.raises(RuntimeError, match="must leave"), kb.device_context("native:1"):
        pass
