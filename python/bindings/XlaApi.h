// The part of XLA's foreign function interface that Kybos uses, so that a build
// needs no JAX. It is a stable C interface, whose structures only ever grow at
// their ends. jaxlib ships its header as xla/ffi/api/c_api.h.

#ifndef KYBOS_PYTHON_XLAAPI_H
#define KYBOS_PYTHON_XLAAPI_H

#include <cstddef>
#include <cstdint>

namespace kybos::python::xla {

inline constexpr int majorVersion = 0;
inline constexpr int minorVersion = 1;

/// Values of its enumerations.
inline constexpr int metadataExtension = 1;
inline constexpr int executeStage = 3;
inline constexpr int invalidArgument = 3;
inline constexpr int scalarAttribute = 3;
inline constexpr int stringAttribute = 4;

struct Error;
struct Context;

struct Extension {
  size_t size;
  int type;
  Extension *next;
};

/// Most structures start with this.
struct Header {
  size_t size;
  Extension *extensions = nullptr;
};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  size_t size;
  Version version;
  uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata *metadata;
};

struct Buffer {
  Header header;
  int dtype;
  void *data;
  int64_t rank;
  int64_t *extents;
};

/// The arguments, or the results.
struct Buffers {
  Header header;
  int64_t count;
  int *kinds;
  Buffer **buffers;
};

struct Text {
  const char *data;
  size_t length;
};

struct Number {
  int dtype;
  void *value;
};

struct Attributes {
  Header header;
  int64_t count;
  int *kinds;
  Text **names;
  void **values;
};

struct ErrorRequest {
  Header header;
  const char *message;
  int code;
};

template <typename Answer>
struct Query {
  Header header;
  Context *context;
  Answer answer{};
};

struct Api {
  using Unused = void (*)();

  Header header;
  Version version;
  const void *internal;
  Error *(*createError)(ErrorRequest *);
  Unused beforeStream[3]; // NOLINT(modernize-avoid-c-arrays)
  Error *(*getStream)(Query<void *> *);
  Unused beforeOrdinal[12]; // NOLINT(modernize-avoid-c-arrays)
  Error *(*getDeviceOrdinal)(Query<int32_t> *);
};

struct CallFrame {
  Header header;
  const Api *api;
  Context *context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

Error *runOnCpu(CallFrame *frame) noexcept;
/// The kernel follows the work on XLA's stream, and is done when this returns.
Error *runOnCuda(CallFrame *frame) noexcept;

} // namespace kybos::python::xla

#endif // KYBOS_PYTHON_XLAAPI_H
