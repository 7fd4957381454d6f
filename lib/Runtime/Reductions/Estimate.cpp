#include "Reductions/Digits.h"
#include "Reductions/Moments.h"
#include "Support/Text.h"

#include <algorithm>
#include <limits>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr Format estimateFormat{"\x89KYEST\r\n", 2, "estimate"};

/// Version 2 adds replicates. Any other estimate keeps the bytes that it had.
Format formatOf(const Estimate &estimate) {
  Format format = estimateFormat;
  format.version = estimate.replicates().empty() ? 1 : 2;
  return format;
}

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

int64_t addCounts(int64_t count, uint64_t more) {
  if (__builtin_add_overflow(count, more, &count))
    throw OverflowError("an estimate holds fewer than 2^63 values");
  return count;
}

/// The count times the sum of the squared distances from the mean.
Dyadic spreadOf(const Estimate &estimate) {
  Dyadic sum = Moments::valueOf(estimate.sum());
  return Moments::squaresOf(estimate) * estimate.count() - sum * sum;
}

/// Zero if the variance is not defined.
uint64_t varianceDivisor(const Estimate &estimate, int64_t ddof) {
  int64_t count = estimate.count();
  return count > 0 && count > ddof && Moments::isFinite(estimate.sum())
             ? static_cast<uint64_t>(count) - ddof
             : 0;
}

/// With equal counts, this is the deviation of the replicates' means over the
/// root of their number. Otherwise each counts by its share of the items.
double errorOfReplicates(const Estimate &estimate) {
  std::span<const Estimate::Replicate> parts = estimate.replicates();
  if (parts.size() < 2 ||
      !std::ranges::all_of(parts, &Estimate::Replicate::count))
    return notANumber;
  Dyadic sum = Moments::valueOf(estimate.sum());
  Dyadic squares = 0;
  for (const Estimate::Replicate &part : parts) {
    Dyadic distance =
        Moments::valueOf(part.sum) * estimate.count() - sum * part.count;
    squares = squares + distance * distance;
  }
  auto n = static_cast<uint64_t>(estimate.count());
  return (squares * std::ssize(parts)).rootOver({n, n, n, n, parts.size() - 1});
}

std::string describeItems(const Estimate &estimate) {
  size_t replicates = estimate.replicates().size();
  return replicates == 0 ? "independent items"
                         : concat(replicates, " Sobol replicates");
}

} // namespace

Estimate Estimate::fromDigits(const ExactSum &sum, int64_t count,
                              std::span<const int64_t> squares,
                              int lowestExponent) {
  Estimate estimate;
  estimate.total = sum;
  estimate.items = count;
  addEach(estimate.squares, squares, lowestExponent);
  return estimate;
}

void Estimate::add(const void *values, size_t count, size_t stride) {
  if (!parts.empty())
    throw ValueError("an estimate with replicates must know each value's item; "
                     "use addItems");
  addItems(0, values, count, stride);
}

void Estimate::add(Scalar value) { addScalar(*this, total.type, value); }

void Estimate::addItems(int64_t first, const void *values, size_t count,
                        size_t stride) {
  if (first < 0)
    throw ValueError(concat("the first item is negative: ", first));
  items = addCounts(items, count);
  addValues({total.finite, &squares, total.nonFinite}, total.type, values,
            count, stride);
  for (size_t i = 0; i < std::min(count, parts.size()); ++i) {
    Replicate &part = parts[(first + i) % parts.size()];
    size_t share = (count - i - 1) / parts.size() + 1;
    part.sum.add(static_cast<const std::byte *>(values) +
                     i * stride * sizeOf(total.type),
                 share, stride * parts.size());
    part.count += static_cast<int64_t>(share);
  }
}

void Estimate::merge(const Estimate &other) {
  if (other.parts.size() != parts.size())
    throw ValueError(concat("cannot merge an estimate from ",
                            describeItems(other), " into one from ",
                            describeItems(*this),
                            "; make both with one kind of generator"));
  int64_t merged = addCounts(items, other.items);
  total.merge(other.total);
  addAll(squares, other.squares);
  items = merged;
  for (size_t r = 0; r < parts.size(); ++r) {
    parts[r].sum.merge(other.parts[r].sum);
    parts[r].count += other.parts[r].count;
  }
}

double Estimate::value() const {
  return items == 0 ? notANumber : Moments::divide(total, items);
}

double Estimate::standardError() const {
  if (items < 2 || total.nonFinite != 0)
    return notANumber;
  auto n = static_cast<uint64_t>(items);
  return parts.empty() ? spreadOf(*this).rootOver({n, n, n - 1})
                       : errorOfReplicates(*this);
}

int64_t Estimate::degreesOfFreedom() const {
  return std::max<int64_t>(parts.empty() ? items : std::ssize(parts), 1) - 1;
}

double Estimate::variance(int64_t ddof) const {
  uint64_t divisor = varianceDivisor(*this, ddof);
  return divisor == 0
             ? notANumber
             : spreadOf(*this).over({static_cast<uint64_t>(items), divisor});
}

double Estimate::standardDeviation(int64_t ddof) const {
  uint64_t divisor = varianceDivisor(*this, ddof);
  return divisor == 0 ? notANumber
                      : spreadOf(*this).rootOver(
                            {static_cast<uint64_t>(items), divisor});
}

std::vector<std::byte> Estimate::serialize() const {
  ByteWriter writer;
  writer.putBytes(total.serialize());
  writer.put(items);
  putDigits(writer, squares);
  if (!parts.empty())
    writer.put<uint64_t>(parts.size());
  for (const Replicate &part : parts) {
    writer.putBytes(part.sum.serialize());
    writer.put(part.count);
  }
  return writer.seal(formatOf(*this));
}

Estimate Estimate::parse(std::span<const std::byte> bytes) {
  ByteReader reader(estimateFormat, bytes);
  Estimate estimate;
  estimate.total = ExactSum::parse(reader.getBytes());
  estimate.items = reader.get<int64_t>();
  reader.require(estimate.items >= 0, "its count is negative");
  getDigits(reader, estimate.squares);
  if (reader.version() >= 2) {
    constexpr std::string_view problem = "its replicates do not add up";
    Replicate all{ExactSum(estimate.total.type)};
    for (auto left = reader.get<uint64_t>(); left != 0; --left) {
      Replicate part{ExactSum::parse(reader.getBytes()), reader.get<int64_t>()};
      reader.require(part.sum.type == all.sum.type && part.count >= 0 &&
                         part.count <= estimate.items - all.count,
                     problem);
      all.sum.merge(part.sum);
      all.count += part.count;
      estimate.parts.push_back(part);
    }
    reader.require(!estimate.parts.empty() &&
                       all == Replicate{estimate.total, estimate.items},
                   problem);
  }
  reader.finish();
  return estimate;
}

bool Estimate::operator==(const Estimate &other) const {
  return items == other.items && total == other.total && parts == other.parts &&
         carried(squares).digits == carried(other.squares).digits;
}
