#include "Samples/Products.h"

#include "Reductions/Digits.h"
#include "Reductions/Moments.h"
#include "kybos/Process/FloatModes.h"

using namespace kybos;
using namespace kybos::detail;

static std::vector<double> toTerms(const Rows &rows, size_t column) {
  DefaultFloatModes modes;
  return dispatch(rows.dtype, [&]<typename T>(T) {
    constexpr bool isWide = std::is_integral_v<T> && sizeof(T) == 8;
    const auto *values = reinterpret_cast<const T *>(rows.column(column));
    auto count = static_cast<size_t>(rows.items.count);
    std::vector<double> terms(isWide ? 2 * count : count);
    for (size_t i = 0; i < count; ++i) {
      T value = values[i * rows.stride];
      if constexpr (isWide) {
        T low = value % (T{1} << digitBits);
        terms[count + i] = static_cast<double>(value - low);
        value = low;
      }
      terms[i] = static_cast<double>(value);
    }
    return terms;
  });
}

Products::Products(std::span<const DType> dtypes, uint32_t replicates,
                   size_t results, std::vector<Pair> pairs)
    : dtypes(dtypes.begin(), dtypes.end()), replicates(replicates),
      results(results), pairs(std::move(pairs)), sums(this->pairs.size()) {
  for (DType dtype : dtypes)
    columns.emplace_back(dtype, replicates);
}

void Products::describe(ByteWriter &writer) const {
  writer.put(AnswerKind::Products);
  writer.put(replicates);
  writer.put<uint64_t>(results);
  writer.put<uint64_t>(dtypes.size());
  for (DType dtype : dtypes)
    writer.put(dtype);
  writer.put<uint64_t>(pairs.size());
  for (auto [first, second] : pairs) {
    writer.put<uint64_t>(first);
    writer.put<uint64_t>(second);
  }
}

std::unique_ptr<Answer> Products::readEmpty(ByteReader &reader) {
  auto replicates = reader.get<uint32_t>();
  auto results = reader.get<uint64_t>();
  std::vector<DType> dtypes;
  for (auto left = reader.get<uint64_t>(); left != 0; --left)
    dtypes.push_back(reader.getEnum(DType::BF16));
  std::vector<Pair> pairs;
  for (auto left = reader.get<uint64_t>(); left != 0; --left) {
    auto first = reader.get<uint64_t>();
    pairs.emplace_back(first, reader.get<uint64_t>());
  }
  return std::make_unique<Products>(dtypes, replicates, results,
                                    std::move(pairs));
}

void Products::add(const Rows &rows) {
  auto [first, count] = rows.items;
  Piece piece{rows.firstColumn, count, count, {}};
  for (size_t j = 0; j < rows.columns; ++j) {
    columns[rows.firstColumn + j].addItems(first, rows.column(j), count,
                                           rows.stride);
    piece.terms.push_back(toTerms(rows, j));
  }
  waiting[rows.part].emplace(first, std::move(piece));
  if (waiting.size() == results)
    for (int64_t next = first; next < first + count;)
      next = multiplyFrom(next);
}

int64_t Products::multiplyFrom(int64_t first) {
  std::vector<std::pair<Pieces *, Pieces::iterator>> holders;
  int64_t end = INT64_MAX;
  for (auto &[result, pieces] : waiting) {
    auto after = pieces.upper_bound(first);
    auto holder = after == pieces.begin() ? after : std::prev(after);
    if (holder == after || holder->first + holder->second.count <= first)
      return after == pieces.end() ? INT64_MAX : after->first;
    holders.emplace_back(&pieces, holder);
    end = std::min(end, holder->first + holder->second.count);
  }

  struct Factor {
    std::span<const double> terms;
    size_t step;
  };
  std::vector<Factor> factors(columns.size());
  for (auto [pieces, holder] : holders) {
    const Piece &piece = holder->second;
    for (size_t j = 0; j < piece.terms.size(); ++j)
      factors[piece.firstColumn + j] = {
          std::span(piece.terms[j]).subspan(first - holder->first),
          static_cast<size_t>(piece.count)};
  }
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    const Factor &x = factors[pairs[pair].first];
    const Factor &y = factors[pairs[pair].second];
    for (size_t i = 0; i < x.terms.size(); i += x.step)
      for (size_t k = 0; k < y.terms.size(); k += y.step)
        addProducts(sums[pair], &x.terms[i], &y.terms[k], end - first);
  }
  for (auto [pieces, holder] : holders) {
    holder->second.unused -= end - first;
    if (holder->second.unused == 0)
      pieces->erase(holder);
  }
  return end;
}

void Products::merge(const Answer &other) {
  const auto &more = static_cast<const Products &>(other);
  for (size_t j = 0; j < columns.size(); ++j)
    columns[j].merge(more.columns[j]);
  for (size_t pair = 0; pair < sums.size(); ++pair)
    addAll(sums[pair], more.sums[pair]);
}

void Products::mergeStored(ByteReader &reader) {
  for (Estimate &column : columns)
    column.merge(Estimate::parse(reader.getBytes()));
  for (SquareDigits &sum : sums) {
    SquareDigits more;
    getDigits(reader, more);
    addAll(sum, more);
  }
}

void Products::store(ByteWriter &writer) const {
  for (const Estimate &column : columns)
    writer.putBytes(column.serialize());
  for (const SquareDigits &sum : sums)
    putDigits(writer, sum);
}
