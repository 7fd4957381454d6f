#include "Drivers/Common/TallyWindow.h"

#include "Support/Text.h"

#include <algorithm>
#include <utility>

using namespace kybos;
using namespace kybos::detail;

static constexpr uint64_t bandMask = (1 << abi::bandBits) - 1;
static constexpr size_t wordsPerSum = abi::windowWords / 2;
static constexpr int64_t fewestCells = 2048;
/// A tally up to this size starts with the two most common bands.
static constexpr int64_t smallTallyCells = 1 << 14;
static constexpr int64_t cellsPerRead = 1 << 18;

TallyWindow::TallyWindow(GpuDevice &device, const TallyState &tally)
    : device(device), batches(tally.batches()),
      copies(static_cast<int64_t>(std::bit_ceil<uint64_t>(
          fewestCells / std::max<int64_t>(tally.cellCount(), 1)))),
      cells(tally.cellCount() * copies) {
  if (cells <= smallTallyCells) {
    firstBand = abi::everydayBand;
    bands = abi::integerBand + 1 - firstBand;
  }
}

size_t TallyWindow::bytes() const {
  return std::max<size_t>(cells * bands, 1) * wordsPerSum * sizeof(uint64_t);
}

void TallyWindow::fillSlots(std::span<uint64_t> slots) {
  try {
    if (!memory)
      memory = device.allocate(bytes());
  } catch (const OutOfMemoryError &error) {
    throw OutOfMemoryError(concat(device.title(), " cannot hold a tally of ",
                                  cells / batches, " bins (", error.what(),
                                  "); use fewer bins or batches"));
  }
  slots[abi::WindowMemory] = memory->handle();
  slots[abi::FirstWindowBand] = firstBand;
  slots[abi::WindowBands] = bands;
  slots[abi::Batches] = batches * copies;
}

void TallyWindow::prepare(GpuStream &stream) {
  if (std::exchange(isEmpty, false))
    stream.zero(memory->buffer(), bytes());
}

int64_t TallyWindow::ownCell(int64_t cell) const {
  return copies == 1 ? cell
                     : cell / (batches * copies) * batches + cell % batches;
}

void TallyWindow::foldCopies(std::span<uint64_t> keys) const {
  for (uint64_t &key : keys)
    key = ownCell(static_cast<int64_t>(key >> abi::bandBits)) << abi::bandBits |
          (key & bandMask);
}

bool TallyWindow::isWorthHolding(unsigned band) const {
  return band - firstBand >= bands &&
         noticed[band] > static_cast<size_t>(cells) / 2;
}

bool TallyWindow::notice(std::span<const uint64_t> keys, size_t weight) {
  for (uint64_t key : keys)
    if ((key & bandMask) < noticed.size())
      noticed[key & bandMask] += weight;
  for (unsigned band = 0; band < noticed.size(); ++band)
    if (isWorthHolding(band))
      return true;
  return false;
}

void TallyWindow::widen() {
  for (unsigned band = 0; band < noticed.size(); ++band)
    if (isWorthHolding(band)) {
      unsigned end = std::max(bands == 0 ? 0 : firstBand + bands, band + 1);
      firstBand = bands == 0 ? band : std::min(firstBand, band);
      bands = end - firstBand;
    }
  memory.reset();
}

void TallyWindow::emptyInto(Cells &sums) {
  if (std::exchange(isEmpty, true) || bands == 0)
    return;
  std::vector<uint64_t> words;
  for (int64_t first = 0; first < cells; first += cellsPerRead) {
    int64_t end = std::min(first + cellsPerRead, cells);
    words.resize((end - first) * bands * wordsPerSum);
    memory->read(first * bands * wordsPerSum * sizeof(uint64_t),
                 std::as_writable_bytes(std::span(words)));
    const uint64_t *sum = words.data();
    for (int64_t cell = first; cell < end; ++cell)
      for (unsigned band = firstBand; band < firstBand + bands;
           ++band, sum += wordsPerSum) {
        Int128 low = Int128{static_cast<int64_t>(sum[1])} << 64 | sum[0];
        Int128 carry = Int128{static_cast<int64_t>(sum[2])} + (low < 0);
        if (low != 0)
          sums.add(band, ownCell(cell), low);
        if (carry != 0)
          sums.add(band + 1, ownCell(cell), carry << 64);
      }
  }
}
