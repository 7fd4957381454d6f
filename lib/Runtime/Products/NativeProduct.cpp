// The offloader that gives the kernels of matrix products the CPU's own code.
// Threads split the result and never an element's terms, so their number
// changes no bit.

#include "Launches/Request.h"
#include "Products/Sharing.h"
#include "Products/TiledProduct.h"
#include "Products/WholeProduct.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Fewer multiplications than this take less time than waking a thread.
constexpr double workPerThread = 1 << 20;
/// Up to this many take less time than handing the product to another thread.
constexpr double briefWork = 1 << 12;
/// Each piece packs its own block of `b`, which enough rows must pay for.
constexpr int64_t minPieceRows = 16 * tileRows;
constexpr int64_t maxPieceRows = 256 * tileRows;

int64_t divideUp(int64_t dividend, int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

const Array &operand(const LaunchRequest &request, size_t position) {
  return std::get<Array>(request.arguments[position]);
}

/// The multiplications, and one more for storing each element.
double workOf(const LaunchRequest &request) {
  return static_cast<double>(request.items.count) *
         (operand(request, 0).shape()[2] + 1);
}

template <typename T>
Matrix<T> matrixOf(const Array &stack, int64_t batch) {
  const Shape &shape = stack.shape(), &strides = stack.strides();
  return {static_cast<T *>(stack.data()) + batch * strides[0], shape[1],
          shape[2], strides[1], strides[2]};
}

template <typename T>
class Run {
public:
  explicit Run(const Launch &launch)
      : launch(launch), control(*launch.control),
        isFast(launch.kernel.signature().precision == Precision::Fast),
        tiles(isFast ? selectTiles<T, Precision::Fast>(target())
                     : selectTiles<T, Precision::Exact>(target())),
        depth(operand(launch, 0).shape()[2]) {
    const Shape &shape = operand(launch, 2).shape();
    threads = std::clamp<double>(workOf(launch) / workPerThread, 1,
                                 launch.queue.threads());

    // A few pieces for each thread, so that they finish together.
    int64_t wanted = divideUp(threads == 1 ? 1 : 4 * threads, shape[0]);
    pieceColumns = std::min(shape[2], TiledMultiplier<T>::bestColumns(tiles));
    int64_t bands = divideUp(wanted, divideUp(shape[2], pieceColumns));
    pieceRows = std::clamp(divideUp(shape[1], bands * tileRows) * tileRows,
                           minPieceRows, maxPieceRows);
    down = divideUp(shape[1], pieceRows);
    int64_t strips = divideUp(wanted, down);
    pieceColumns =
        std::min(pieceColumns,
                 divideUp(shape[2], strips * tiles.widest()) * tiles.widest());
    across = divideUp(shape[2], pieceColumns);
    pieces = shape[0] * down * across;
  }

  void execute() {
    runOnThreads(std::min(threads, pieces), control, [this] { participate(); });
  }

private:
  const std::string &target() const { return launch.queue.targets().front(); }

  Product<T> cut(int64_t piece) const {
    int64_t batch = piece / (down * across);
    int64_t row = piece / across % down * pieceRows;
    int64_t column = piece % across * pieceColumns;
    auto matrix = [&](size_t position) {
      return matrixOf<T>(operand(launch, position), batch);
    };
    return {matrix(0).block(row, 0, pieceRows, depth),
            matrix(1).block(0, column, depth, pieceColumns),
            matrix(2).block(row, column, pieceRows, pieceColumns),
            std::get<Scalar>(launch.arguments[3]).bits() != 0};
  }

  bool delegate(const Product<T> &product) const {
    if constexpr (std::is_same_v<T, float>)
      return isFast && multiplyWithComputeLibrary(product);
    return false;
  }

  [[gnu::noinline]] void participate() {
    TiledMultiplier<T> multiplier(tiles, depth, pieceColumns);
    for (int64_t piece = next++; piece < pieces && control.stopAt != 0;
         piece = next++) {
      Product<T> product = cut(piece);
      if (!delegate(product))
        multiplier.multiply(product, control);
      control.itemsDone += product.out.rows * product.out.columns;
    }
  }

  const Launch &launch;
  LaunchControl &control;
  const bool isFast;
  const Tiles<T> tiles;
  const int64_t depth;
  int64_t threads;
  /// Each matrix of the result is `down` by `across` pieces.
  int64_t pieceRows, pieceColumns, down, across, pieces;
  std::atomic<int64_t> next{0};
};

class NativeProduct final : public Executable {
public:
  bool isBrief(const LaunchRequest &request) const override {
    return workOf(request) <= briefWork;
  }

  void run(const Launch &launch) override {
    if (operand(launch, 2).dtype() == DType::F32)
      Run<float>(launch).execute();
    else
      Run<double>(launch).execute();
  }
};

class ProductProvider final : public Provider {
public:
  static constexpr const char *label = "matrix products";

  std::string name() const override { return label; }

  Offer offer(const LaunchRequest &request) override {
    if (request.queue.device().backend() == Backend::Native &&
        isWholeProduct(request))
      return std::make_shared<NativeProduct>();
    return Decline{};
  }
};

/// The first standing offloader, so every other one is asked before it.
[[gnu::constructor]] void addProductOffloader() {
  addOwnOffloader(ProductProvider::label, [](const Queue &) {
    return std::make_shared<ProductProvider>();
  });
}

} // namespace
