// From NumPy's shapes to launches on three stacks of matrices.

#include "kybos/Runtime/Matmul.h"

#include "Arrays/ArrayMemory.h"
#include "Launches/Request.h"
#include "Support/Text.h"
#include "kybos/Runtime/Error.h"

#include <numeric>

using namespace kybos;
using namespace kybos::detail;

/// The most terms of an element in one launch of a GPU driver, which may limit
/// the time or the iterations of an item. The order of the terms is the same.
static constexpr int64_t maxGpuDepth = 1 << 15;

template <typename... Parts>
[[noreturn]] static void refuseShapes(const Array &a, const Array &b,
                                      const Parts &...cause) {
  throw ValueError(concat("cannot multiply arrays of shapes ",
                          describe(a.shape()), " and ", describe(b.shape()),
                          ": ", cause...));
}

/// The axes before the matrices, broadcast.
static Shape findBatch(const Array &a, const Array &b) {
  Shape batch(std::max({a.rank(), b.rank(), size_t{2}}) - 2, 1);
  for (const Array *factor : {&a, &b})
    for (size_t back = 3; back <= factor->rank(); ++back) {
      int64_t extent = factor->shape()[factor->rank() - back];
      int64_t &common = batch[batch.size() + 2 - back];
      if (common == 1)
        common = extent;
      else if (extent != 1 && extent != common)
        refuseShapes(a, b, "their batch axes do not broadcast");
    }
  return batch;
}

static Shape findResultShape(const Array &a, const Array &b, Shape batch) {
  if (a.rank() == 0 || b.rank() == 0)
    refuseShapes(a, b, "each needs at least one axis");
  int64_t columns = a.shape().back();
  int64_t rows = b.shape()[b.rank() == 1 ? 0 : b.rank() - 2];
  if (columns != rows)
    refuseShapes(a, b, columns, " columns meet ", rows, " rows");
  if (a.rank() > 1)
    batch.push_back(a.shape()[a.rank() - 2]);
  if (b.rank() > 1)
    batch.push_back(b.shape().back());
  return batch;
}

static void checkOut(const Array &a, const Array &b, const Shape &shape,
                     const Array &out) {
  if (out.dtype() != a.dtype())
    throw TypeError(concat("the product is of ", toString(a.dtype()),
                           ", but `out` is of ", toString(out.dtype())));
  if (out.shape() != shape)
    refuseShapes(a, b, "the product has the shape ", describe(shape),
                 ", but `out` has ", describe(out.shape()));
  if (out.isReadOnly())
    throw ValueError("`out` is read-only");
}

static Queue chooseQueue(const Array &a, const Array &b,
                         const MatmulOptions &options) {
  QueueChoice choice(options.on, "the product");
  choice.add("a", a);
  choice.add("b", b);
  if (options.out)
    choice.add("out", *options.out);
  return choice.result();
}

/// Matrices with one batch axis. It is a view unless the array has several,
/// and they are broadcast or not contiguous.
static Array stack(Array array, Shape batch, const Queue &queue) {
  while (array.rank() > 2 && array.shape().front() == 1)
    array = array.select(0, 0);
  Shape matrix(array.shape().end() - 2, array.shape().end());
  Shape stacked{std::accumulate(batch.begin(), batch.end(), int64_t{1},
                                std::multiplies()),
                matrix[0], matrix[1]};
  if (array.shape() == stacked)
    return array;
  if (array.rank() == 2)
    return stacked[0] == 1 ? array.insertAxis(0) : array.broadcastTo(stacked);
  if (array.size() != stacked[0] * matrix[0] * matrix[1]) {
    batch.insert(batch.end(), matrix.begin(), matrix.end());
    array = array.broadcastTo(batch);
  }
  return (array.isContiguous() ? array : array.copy(queue)).reshape(stacked);
}

static void launchProduct(const Kernel &kernel, const Array &a, const Array &b,
                          const Array &out, bool accumulate,
                          const Queue &queue) {
  int64_t depth = a.shape()[2], first = 0;
  int64_t step =
      queue.device().backend() == Backend::Native ? depth : maxGpuDepth;
  do {
    kernel.launch(out.size(),
                  {a.slice(2, first, first + step),
                   b.slice(1, first, first + step), out,
                   Scalar(accumulate || first > 0)},
                  {.on = queue});
    first += step;
  } while (first < depth);
}

Array kybos::matmul(const MatmulPrograms &programs, const Array &a,
                    const Array &b, const MatmulOptions &options) {
  DType dtype = a.dtype();
  if (!isFloat(dtype) || b.dtype() != dtype)
    throw TypeError(concat("a product needs two arrays of f32 or two of f64, ",
                           "not ", toString(dtype), " and ",
                           toString(b.dtype())));
  Shape batch = findBatch(a, b), shape = findResultShape(a, b, batch);
  if (options.out)
    checkOut(a, b, shape, *options.out);
  else if (options.accumulate)
    throw ValueError("a product can accumulate only into `out`");
  Queue queue = chooseQueue(a, b, options);
  Kernel kernel = programs(dtype, options.precision)
                      .kernel(matmulKernelName(dtype, options.precision));

  Array result = options.out ? *options.out : Array::empty(shape, dtype, queue);
  if (result.size() == 0)
    return result;
  bool overlaps = a.size() != 0 && (overlap(result, a) || overlap(result, b));
  bool isDirect = !overlaps && (batch.size() < 2 || result.isContiguous());
  Array target = isDirect             ? result
                 : options.accumulate ? result.copy(queue)
                                      : Array::empty(shape, dtype, queue);
  // A vector is a row on the left, and a column on the right.
  Array out = a.rank() == 1 ? target.insertAxis(batch.size()) : target;
  launchProduct(
      kernel, stack(a.rank() == 1 ? a.insertAxis(0) : a, batch, queue),
      stack(b.rank() == 1 ? b.insertAxis(1) : b, batch, queue),
      stack(b.rank() == 1 ? out.insertAxis(out.rank()) : out, batch, queue),
      options.accumulate, queue);
  if (!isDirect)
    result.copyFrom(target, queue);
  return result;
}

Array kybos::matmul(const Program &program, const Array &a, const Array &b,
                    const MatmulOptions &options) {
  return matmul([&](DType, Precision) { return program; }, a, b, options);
}
