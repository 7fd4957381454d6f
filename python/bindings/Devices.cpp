// Devices, queues and events.

#include "Conversions.h"
#include "Interpreter.h"
#include "kybos/Runtime/Driver.h"

#include <nanobind/stl/vector.h>

namespace kybos::python {

static nb::object describe(const Device &device) {
  const DeviceProperties &properties = device.properties();
  nb::dict details;
  for (const auto &[name, value] : properties.details)
    details[name.c_str()] = decode(value);
  nb::dict all;
  all["targets"] = properties.targets;
  all["compute_units"] = properties.computeUnits;
  all["memory_bytes"] = properties.memoryBytes;
  all["supports_f64"] = properties.supportsF64;
  all["details"] = details;
  return all;
}

static void bindDevice(nb::module_ &module) {
  nb::class_<Device>(module, "Device", R"(A device of this machine.

Args:
    selector: Text of the form `backend:type:index`, in which each part is
        optional, or several of those with commas between them. The best
        match is taken, and none is a `DeviceError`.

Example:
    >>> kb.Device("native").filter_string
    'native:cpu:0')",
                     nb::is_weak_referenceable())
      .def(
          "__init__",
          [](Device *self, const Hinted<"str | Device"> &object) {
            Selector selector = toSelector(object);
            new (self) Device(callRuntime([&] { return Device(selector); }));
          },
          "selector"_a, "The best match, or a `DeviceError` with the causes.")
      .def_prop_ro(
          "name",
          [](const Device &self)->Hinted<"str"> { return decode(self.name()); })
      .def_prop_ro(
          "backend", [](const Device &self)->Hinted<"kybos._enums.Backend"> {
            return import("kybos", "Backend")(toString(self.backend()));
          })
      .def_prop_ro(
          "device_type",
          [](const Device &self)->Hinted<"kybos._enums.DeviceType"> {
            return import("kybos", "DeviceType")(toString(self.type()));
          })
      .def_prop_ro("filter_string", &Device::filterString,
                   "A selector for this device, such as `native:cpu:0`.")
      .def_prop_ro(
          "properties",
          [](const Device &self)->Hinted<"dict[str, typing.Any]"> {
            return describe(self);
          },
          "`targets`, `compute_units`, `memory_bytes`, `supports_f64`, and "
          "the\n"
          "driver's own `details`.")
      .def_prop_ro("default_queue", &Device::defaultQueue,
                   "The queue that this device stands for.")
      .def("__eq__", isEqual<Device>, nb::arg().none())
      .def("__hash__",
           [](const Device &self) { return std::hash<Device>()(self); })
      .def("__reduce__",
           [](const Device &self) -> Any {
             return nb::make_tuple(nb::type<Device>(),
                                   nb::make_tuple(self.filterString()));
           })
      .def(
          "__repr__", [](const Device &self)->Hinted<"str"> {
            return decode("<Device " + self.filterString() + " (" +
                          self.name() + ")>");
          });
}

static void bindEvent(nb::module_ &module) {
  nb::class_<Event>(
      module, "Event",
      R"(The end of a piece of work. `launch` and `Queue.record` give one.

Example:
    >>> event = kb.get_current_queue().record()
    >>> event.wait()
    >>> event.is_done()
    True)")
      .def(
          "wait",
          [](const Event &self) {
            // Releasing the GIL would be most of the cost.
            if (self.isDone())
              self.wait();
            else
              callRuntime([&] { self.wait(); });
          },
          "Waits for the work and raises its failure.")
      .def("is_done", &Event::isDone)
      .def(
          "cancel",
          [](const Event &self) { callRuntime([&] { self.cancel(); }); },
          "Asks the work to stop. Unless it was done, it fails with\n"
          "`CancelledError`.")
      .def(
          "seconds_since",
          [](const Event &self, const Event &other) {
            return callRuntime([&] { return self.secondsSince(other); });
          },
          "other"_a, R"(Waits for both events and gives the time between them.

Args:
    other: The earlier event.

Example:
    >>> queue = kb.get_current_queue()
    >>> start = queue.record()
    >>> seconds = queue.record().seconds_since(start))")
      .def("__repr__", [](const Event &self) {
        return self.isDone() ? "<Event done>" : "<Event pending>";
      });
}

static void makeQueue(Queue *self, const Hinted<"str | Device"> &device,
                      const Hinted<"int"> &threads,
                      const Hinted<"str"> &target) {
  QueueOptions options;
  if (!threads.is_none()) {
    int64_t count = toInt64(threads, "threads");
    if (count < 1 || count > INT32_MAX)
      throw ValueError("a queue cannot have " + std::to_string(count) +
                       " threads");
    options.threads = count;
  }
  if (!target.is_none())
    options.target = nb::str(nb::handle(target)).c_str();
  Selector selector = toSelector(device);
  new (self)
      Queue(callRuntime([&] { return Queue(Device(selector), options); }));
}

static void bindQueue(nb::module_ &module) {
  nb::class_<Queue>(
      module, "Queue",
      R"(The work that waits for a device, which does it in order and in the
background.

Args:
    device: A selector or a `Device`.
    threads: How many threads run a launch on a native device.
    target: The one target whose code it runs. Left out, it runs any of the
        device's.

Example:
    >>> kb.Queue("native", threads=1).threads
    1)",
      nb::is_weak_referenceable())
      .def("__init__", makeQueue, "device"_a, nb::kw_only(),
           "threads"_a = nb::none(), "target"_a = nb::none(),
           R"(A new queue, apart from the device's default one.)")
      .def_prop_ro("device", &Queue::device)
      .def_prop_ro("threads", &Queue::threads,
                   "How many threads run a launch on a native device.")
      .def_prop_ro("targets", &Queue::targets,
                   "The targets whose code it runs, best first.")
      .def(
          "wait", [](const Queue &self) { callRuntime([&] { self.wait(); }); },
          "Waits for the work so far, and raises its first failure that nothing"
          "\nhas raised yet.")
      .def(
          "record",
          [](const Queue &self) {
            return callRuntime([&] { return self.record(); });
          },
          "An event that follows the work so far.")
      .def(
          "wait_for",
          [](const Queue &self, const Event &event) {
            callRuntime([&] { self.waitFor(event); });
          },
          "event"_a, R"(Makes later work on this queue start after `event`.

Args:
    event: The end of some work, usually on another queue.)")
      .def("__eq__", isEqual<Queue>, nb::arg().none())
      .def("__hash__",
           [](const Queue &self) { return std::hash<Device>()(self.device()); })
      .def("__repr__", [](const Queue &self) {
        bool isDefault = self == self.device().defaultQueue();
        return std::string(isDefault ? "<Queue (default) on " : "<Queue on ") +
               self.device().filterString() + ">";
      });
}

static std::string findCallSite() {
  if (!isPythonThread())
    return "";
  return callPython([] {
    return nb::cast<std::string>(import("kybos._errors", "call_site")());
  });
}

void bindDevices(nb::module_ &module) {
  setCallSiteFinder(findCallSite);
  bindDevice(module);
  bindEvent(module);
  bindQueue(module);
  module.def("backend_names", [] {
    std::vector<std::string_view> names;
    for (Backend backend : backends())
      names.push_back(toString(backend));
    return names;
  });
  module.def(
      "devices",
      [](const Hinted<"str"> &object) {
        Selector selector = object.is_none() ? Selector() : toSelector(object);
        return callRuntime([&] { return devices(selector); });
      },
      "selector"_a = nb::none(),
      R"(The usable devices that match a selector, with the best first.

Args:
    selector: Text of the form `backend:type:index`, in which each part is
        optional, or several of those with commas between them. Left out,
        all devices match.

Example:
    >>> kb.devices("native")[0].filter_string
    'native:cpu:0')");
  module.def(
      "get_device_count",
      [](const Hinted<"str"> &object) {
        if (object.is_none())
          return callRuntime([] { return getDeviceCount(); });
        if (!PyUnicode_Check(object.ptr()))
          refuseType("device_type", "a DeviceType, a string or None", object);
        auto type = nb::cast<std::string>(object);
        return callRuntime([&] { return getDeviceCount(type); });
      },
      "device_type"_a = nb::none(),
      R"(Counts this machine's devices of a type, on the best backend that has any.

So a card that three drivers see counts once. An absent type gives 0, and a
misspelt one raises `ValueError`.

Args:
    device_type: "cpu", "gpu" or "accelerator". Left out, it is the most
        capable type present, so the count is not a total.

Example:
    >>> kb.get_device_count("cpu") >= 1
    True)");
}

} // namespace kybos::python
