import pickle

import pytest

import kybos as kb


def test_a_device_describes_itself():
    device = kb.Device(" Native : CPU : 1 ")
    assert device.filter_string == "native:cpu:1"
    assert device.backend is kb.Backend.native and device.backend == "native"
    assert device.device_type is kb.DeviceType.cpu and device.device_type == "cpu"
    assert device.properties["compute_units"] == 2
    assert repr(device) == f"<Device native:cpu:1 ({device.name})>"


def test_devices_are_values():
    first, second = kb.devices(kb.Backend.native)
    assert first == kb.Device("native") != second and first != "native:cpu:0"
    assert len({first, second, kb.Device(first), kb.Device(first.filter_string)}) == 2
    assert pickle.loads(pickle.dumps(second)) == second
    assert {first, second} <= set(kb.devices())


def test_bad_selectors_say_why():
    assert kb.devices("tpu") == []
    with pytest.raises(kb.DeviceError, match="no device matches 'native:cpu:7'"):
        kb.Device("native:cpu:7")
    with pytest.raises(ValueError, match="gup"):
        kb.devices("gup")
    with pytest.raises(TypeError, match="selector must be a string"):
        kb.Device(0)


def test_device_counts_by_type():
    # The native backend is the best for CPUs, whatever other drivers see one.
    assert kb.get_device_count("cpu") == kb.get_device_count(kb.DeviceType.cpu) == 2
    assert kb.get_device_count("tpu") == 0
    with pytest.raises(ValueError, match="cup"):
        kb.get_device_count("cup")
    with pytest.raises(TypeError, match="device_type must be"):
        kb.get_device_count(1)


def test_none_counts_the_cpus_where_there_is_nothing_better(run_python):
    script = """
        import kybos as kb
        print(kb.get_device_count(), kb.get_device_count("gpu"))
    """
    result = run_python(script, KYBOS_VISIBLE_DEVICES="cpu", KYBOS_CPU_DEVICES="3")
    assert result.stdout == "3 0\n"


def test_queues():
    device = kb.Device("native")
    queue = kb.Queue("native", threads=3)
    assert (queue.device, queue.threads) == (device, 3)
    assert queue != kb.Queue(device) != device.default_queue
    assert {device.default_queue: 1}[kb.get_current_queue()] == 1
    assert kb.Queue(device, target=queue.targets[-1]).targets == queue.targets[-1:]
    with pytest.raises(ValueError, match="cannot have 0 threads"):
        kb.Queue(device, threads=0)
    with pytest.raises(ValueError, match="does not run target 'abacus'"):
        kb.Queue(device, target="abacus")


def test_importing_loads_no_driver_and_no_front_end(run_python):
    run_python("""
        import sys
        import kybos as kb

        @kb.device_context("gpu,cpu")
        def main(): ...

        libraries = open("/proc/self/maps").read()
        assert "libKybosRuntime" in libraries
        for vendor in ("libvulkan", "libOpenCL", "libcuda", "libLLVM"):
            assert vendor not in libraries, vendor
        assert "kybos._frontend" not in sys.modules
    """)


@pytest.mark.parametrize(
    ("listed", "counts"),
    [
        ({"cuda": (0, 0), "vulkan": (0, 0), "opencl": (0, 3)}, "3 0 3 2"),
        ({"cuda": (1, 0), "vulkan": (4, 0), "opencl": (1, 3)}, "1 1 3 2"),
    ],
    ids=["accelerators", "a card that three drivers see"],
)
def test_none_counts_the_most_capable_type(run_python, extension, listed, counts):
    result = run_python(f"""
        import ctypes, kybos as kb
        for backend, numbers in {listed}.items():
            ctypes.CDLL({extension!r}).listDevices(backend.encode(), *numbers)
        print(*map(kb.get_device_count, [None, "gpu", "accelerator", "cpu"]))
    """)
    assert result.stdout.strip() == counts


def test_a_backend_from_another_library(run_python, extension):
    result = run_python(f"""
        import ctypes, pickle, pytest, kybos as kb
        with pytest.raises(ValueError, match="'npu' is not a valid Backend"):
            kb.Backend("npu")
        library = ctypes.CDLL({extension!r})
        library.addBackend(b"npu")
        library.listDevices(b"npu", 0, 2)
        with kb.device_context("npu:1"):
            backend = kb.get_current_backend()
        assert backend is kb.Backend("npu") is pickle.loads(pickle.dumps(backend))
        print(backend, *(each.filter_string for each in kb.devices("npu,native:0")))
    """)
    assert result.stdout == "npu npu:accelerator:0 npu:accelerator:1 native:cpu:0\n"
