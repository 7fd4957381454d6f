// A generator's words behind NumPy's C interface, for `kybos.BitGenerator`.

#include "Conversions.h"
#include "Generators.h"
#include "kybos/Runtime/Generator.h"

namespace kybos::python {
namespace {

/// NumPy's `bitgen_t`, whose layout is public and fixed.
struct NumpyBitGenerator {
  void *state;
  uint64_t (*nextUint64)(void *);
  uint32_t (*nextUint32)(void *);
  double (*nextDouble)(void *);
  uint64_t (*nextRaw)(void *);
};

/// Reads a block at a time, and takes no lock: NumPy holds its own.
class WordReader {
public:
  WordReader() { setState({}); }

  GeneratorState getState() const { return state; }
  void setState(const GeneratorState &replacement) {
    state = replacement;
    readBlock();
  }

  uint32_t next32() {
    uint32_t word = block[state.position % block.size()];
    if (++state.position % block.size() == 0)
      readBlock();
    return word;
  }

  uint64_t next64() {
    uint64_t low = next32();
    return low | uint64_t{next32()} << 32;
  }

private:
  void readBlock() {
    block =
        Stream{state.seed, state.stream}.block(state.position / block.size());
  }

  GeneratorState state;
  PhiloxBlock block;
};

WordReader &readerAt(void *state) { return *static_cast<WordReader *>(state); }

void plugInto(WordReader &self, const Any &capsule) {
  auto *table = static_cast<NumpyBitGenerator *>(
      PyCapsule_GetPointer(capsule.ptr(), "BitGenerator"));
  if (!table)
    throw nb::python_error();
  *table = {&self, [](void *state) { return readerAt(state).next64(); },
            [](void *state) { return readerAt(state).next32(); },
            [](void *state) {
              return static_cast<double>(readerAt(state).next64() >> 11) *
                     0x1p-53;
            },
            [](void *state) -> uint64_t { return readerAt(state).next32(); }};
}

} // namespace

void bindWords(nb::module_ &module) {
  nb::class_<WordReader>(module, "WordReader")
      .def(nb::init<>())
      .def_prop_rw("state", &WordReader::getState, &WordReader::setState)
      .def("plug_into", plugInto, "capsule"_a,
           "The capsule's owner must keep this reader alive.");
  module.def("stream_version", [] { return streamVersion; });
}

} // namespace kybos::python
