// The handlers that XLA calls, on its own threads and without the GIL. The
// arguments are the key and then the operands.

#include "Operator.h"
#include "XlaApi.h"
#include "kybos/Runtime/CudaArrays.h"
#include "kybos/Runtime/Exceptions.h"

#include <algorithm>

namespace kybos::python::xla {
namespace {

/// XLA's numbers for the types, in the order of DType.
constexpr std::array typeNumbers{1, 2, 6, 4, 8, 5, 9, 11, 12, 3, 7, 10, 16};

DType toDType(int number) {
  const auto *found = std::ranges::find(typeNumbers, number);
  if (found == typeNumbers.end())
    throw TypeError("Kybos has no type for XLA's number " +
                    std::to_string(number));
  return static_cast<DType>(found - typeNumbers.begin());
}

const void *findAttribute(const CallFrame &frame, std::string_view name,
                          int kind) {
  const Attributes &all = frame.attributes;
  for (int64_t i = 0; i < all.count; ++i)
    if (all.kinds[i] == kind &&
        name == std::string_view(all.names[i]->data, all.names[i]->length))
      return all.values[i];
  throw ValueError("the call lacks the attribute `" + std::string(name) + "`");
}

int64_t readInteger(const CallFrame &frame, std::string_view name) {
  const auto *number =
      static_cast<const Number *>(findAttribute(frame, name, scalarAttribute));
  if (toDType(number->dtype) != DType::I64)
    throw TypeError("the attribute `" + std::string(name) + "` must be an i64");
  return *static_cast<const int64_t *>(number->value);
}

const Operator &readOperator(const CallFrame &frame) {
  const auto *text = static_cast<const Text *>(
      findAttribute(frame, "operator", stringAttribute));
  std::string name(text->data, text->length);
  if (const Operator *op = findOperator(name))
    return *op;
  throw ValueError("this process has no Kybos operator " + name +
                   "; call or trace the same kybos.jax.op here first");
}

std::vector<Array> wrapAll(const Buffers &all, const Device &device) {
  std::vector<Array> arrays;
  for (const Buffer *buffer : std::span(all.buffers, all.count)) {
    Shape shape(buffer->extents, buffer->extents + buffer->rank);
    DType dtype = toDType(buffer->dtype);
    arrays.push_back(device.backend() == Backend::Cuda
                         ? wrapCuda(device,
                                    reinterpret_cast<uintptr_t>(buffer->data),
                                    std::move(shape), dtype)
                         : Array::wrap(buffer->data, std::move(shape), dtype));
  }
  return arrays;
}

void run(const CallFrame &frame, const Device &device) {
  Items items(readInteger(frame, "count"));
  items.first = readInteger(frame, "first");
  std::vector<Array> arguments = wrapAll(frame.arguments, device);
  readOperator(frame).run({items,
                           device,
                           arguments.at(0),
                           {arguments.begin() + 1, arguments.end()},
                           wrapAll(frame.results, device)});
}

/// XLA also calls a handler to ask which version of the interface it has.
template <typename Body>
Error *handle(const CallFrame &frame, const Body &body) noexcept {
  if (Extension *extension = frame.header.extensions;
      extension && extension->type == metadataExtension) {
    Metadata &metadata =
        *reinterpret_cast<MetadataExtension *>(extension)->metadata;
    metadata.version = {{sizeof(Version)}, majorVersion, minorVersion};
    metadata.traits = 0;
    return nullptr;
  }
  try {
    return frame.stage == executeStage ? body() : nullptr;
  } catch (const std::exception &error) {
    ErrorRequest request{{sizeof(ErrorRequest)}, error.what(), invalidArgument};
    return frame.api->createError(&request);
  }
}

} // namespace

Error *runOnCpu(CallFrame *frame) noexcept {
  return handle(*frame, [&]() -> Error * {
    run(*frame, Device("native"));
    return nullptr;
  });
}

Error *runOnCuda(CallFrame *frame) noexcept {
  return handle(*frame, [&]() -> Error * {
    Query<int32_t> ordinal{{sizeof(ordinal)}, frame->context};
    Query<void *> stream{{sizeof(stream)}, frame->context};
    if (Error *error = frame->api->getDeviceOrdinal(&ordinal))
      return error;
    if (Error *error = frame->api->getStream(&stream))
      return error;
    Device device = cudaDevice(ordinal.answer);
    followCudaStream(device, reinterpret_cast<uintptr_t>(stream.answer));
    run(*frame, device);
    return nullptr;
  });
}

} // namespace kybos::python::xla
