#include "kybos/Runtime/Probe.h"

using namespace kybos;

static constexpr std::string_view kernelText = R"(
kybos.kernel @kybos.probe.$(%item: i64, %in: memref<?x2x$>) -> memref<7x$> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %out = memref.alloca() : memref<7x$>
  %i = arith.index_cast %item : i64 to index
  %x = memref.load %in[%i, %c0] : memref<?x2x$>
  %y = memref.load %in[%i, %c1] : memref<?x2x$>
  %sum = arith.addf %x, %y : $
  %product = arith.mulf %x, %y : $
  %unfused = arith.subf %product, %x : $
  %back = arith.subf %sum, %y : $
  %quotient = arith.divf %x, %y : $
  %root = math.sqrt %x : $
  %w:4 = kybos.philox %item, %item, %item
  %word = arith.sitofp %w#3 : i32 to $
  memref.store %sum, %out[%c0] : memref<7x$>
  memref.store %product, %out[%c1] : memref<7x$>
  memref.store %unfused, %out[%c2] : memref<7x$>
  memref.store %back, %out[%c3] : memref<7x$>
  memref.store %quotient, %out[%c4] : memref<7x$>
  memref.store %root, %out[%c5] : memref<7x$>
  memref.store %word, %out[%c6] : memref<7x$>
  kybos.return %out : memref<7x$>
}
)";

Source kybos::probeSource() {
  Source source{"<probe>", ""};
  for (DType dtype : {DType::F32, DType::F64})
    for (char letter : kernelText)
      source.text += letter == '$' ? toString(dtype) : std::string(1, letter);
  return source;
}
