"""A small array library on CUDA's driver API, which stands in for a framework.

On the double a stream's work runs only when something waits for it, so a missing
event shows as stale memory. The same code runs on a real card.
"""

import ctypes as c
import os

import numpy as np

IS_DOUBLE = os.environ.get("KYBOS_TEST_CUDA") == "double"
DEFAULT_STREAM = 1


class Driver:
    """Calls in the primary context of one device."""

    def __init__(self, ordinal):
        self.ordinal = ordinal
        self.library = c.CDLL(os.environ.get("KYBOS_CUDA_LIBRARY", "libcuda.so.1"))
        assert self.library.cuInit(0) == 0
        self.context = c.c_void_p()
        assert not self.library.cuDevicePrimaryCtxRetain(c.byref(self.context), ordinal)
        self._uploads = []

    def call(self, name, *arguments):
        words = [c.c_uint64(x) if isinstance(x, int) else x for x in arguments]
        assert self.library.cuCtxPushCurrent_v2(self.context) == 0
        status = getattr(self.library, name)(*words)
        self.library.cuCtxPopCurrent_v2(c.byref(c.c_void_p()))
        assert status == 0, f"{name} gave {status}"

    def make(self, name, argument):
        made = c.c_uint64()
        self.call(name, c.byref(made), argument)
        return made.value

    def new_stream(self):
        return self.make("cuStreamCreate", 1)

    def upload(self, address, values, stream):
        """Queues a copy, and does not wait for it."""
        self._uploads.append(values := np.ascontiguousarray(values))
        data = values.ctypes.data
        self.call("cuMemcpyHtoDAsync_v2", address, data, values.nbytes, stream)

    def download(self, address, shape, dtype, stream):
        out = np.empty(shape, dtype)
        self.call("cuMemcpyDtoHAsync_v2", out.ctypes.data, address, out.nbytes, stream)
        self.call("cuStreamSynchronize", stream)
        return out

    def count(self, *names):
        """The calls of some functions so far. Only the double counts."""
        if not IS_DOUBLE:
            return 0
        return sum(self.library.fakeCountCalls(name.encode()) for name in names)


class Memory:
    """Row-major elements, whose upload is still queued on `stream`."""

    def __init__(self, driver, values, stream):
        self.driver, self.stream = driver, stream
        self.shape, self.dtype = values.shape, values.dtype
        self.address = driver.make("cuMemAlloc_v2", values.nbytes)
        driver.upload(self.address, values, stream)

    def read(self):
        return self.driver.download(self.address, self.shape, self.dtype, self.stream)


class WithInterface(Memory):
    changes = {}

    @property
    def __cuda_array_interface__(self):
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self.address, False),
            "stream": self.stream,
            "version": 3,
        } | self.changes


class DlTensor(c.Structure):
    _fields_ = [
        ("data", c.c_uint64),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
        ("manager", c.c_void_p),
        ("deleter", c.c_void_p),
    ]


_new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
_open_capsule = c.PYFUNCTYPE(c.POINTER(DlTensor), c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)
_NAME = b"dltensor"
_exported = []


class WithDlpack(Memory):
    def __dlpack_device__(self):
        return 2, self.driver.ordinal

    def __dlpack__(self, *, stream):
        event = self.driver.make("cuEventCreate", 2)
        self.driver.call("cuEventRecord", event, self.stream)
        self.driver.call("cuStreamWaitEvent", stream, event, 0)
        tensor = DlTensor(
            data=self.address,
            device=self.__dlpack_device__(),
            ndim=len(self.shape),
            code="iuf".index(self.dtype.kind),
            bits=8 * self.dtype.itemsize,
            lanes=1,
            shape=(c.c_int64 * len(self.shape))(*self.shape),
        )
        _exported.append(tensor)
        return _new_capsule(c.addressof(tensor), _NAME, None)


def describe(capsule):
    """The address, device, shape and strides in a capsule."""
    tensor = _open_capsule(capsule, _NAME).contents
    return (
        tensor.data + tensor.byte_offset,
        tuple(tensor.device),
        tensor.shape[: tensor.ndim],
        tensor.strides[: tensor.ndim] if tensor.strides else None,
    )
