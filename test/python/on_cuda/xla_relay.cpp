// A handler for XLA's CPU backend that calls Kybos's handler for CUDA, as the
// GPU backend would. It is built against jaxlib's own header.

#include "xla/ffi/api/c_api.h"

#include <vector>

extern "C" {

/// test_operators.py sets these.
XLA_FFI_Handler *handler;
void *stream;
int32_t ordinal;
void *(*upload)(void *host, int dtype, int64_t count);
void (*download)(void *host, void *device);

XLA_FFI_Error *relay(XLA_FFI_CallFrame *frame) {
  if (frame->extension_start)
    return handler(frame);
  XLA_FFI_Api api = *frame->api;
  api.XLA_FFI_Stream_Get = [](XLA_FFI_Stream_Get_Args *query) {
    query->stream = stream;
    return static_cast<XLA_FFI_Error *>(nullptr);
  };
  api.XLA_FFI_DeviceOrdinal_Get = [](XLA_FFI_DeviceOrdinal_Get_Args *query) {
    query->device_ordinal = ordinal;
    return static_cast<XLA_FFI_Error *>(nullptr);
  };
  XLA_FFI_CallFrame own = *frame;
  own.api = &api;

  std::vector<void *> all(own.args.args, own.args.args + own.args.size);
  all.insert(all.end(), own.rets.rets, own.rets.rets + own.rets.size);
  std::vector<void *> hosts;
  for (void *entry : all) {
    auto &buffer = *static_cast<XLA_FFI_Buffer *>(entry);
    int64_t count = 1;
    for (int64_t axis = 0; axis < buffer.rank; ++axis)
      count *= buffer.dims[axis];
    hosts.push_back(buffer.data);
    buffer.data = upload(buffer.data, buffer.dtype, count);
  }
  XLA_FFI_Error *error = handler(&own);
  for (size_t i = 0; i < all.size(); ++i) {
    auto &buffer = *static_cast<XLA_FFI_Buffer *>(all[i]);
    if (static_cast<int64_t>(i) >= own.args.size)
      download(hosts[i], buffer.data);
    buffer.data = hosts[i];
  }
  return error;
}
}
