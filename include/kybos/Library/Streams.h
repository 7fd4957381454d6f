// Philox streams and the variates that their blocks hold (docs/streams.md).

#ifndef KYBOS_LIBRARY_STREAMS_H
#define KYBOS_LIBRARY_STREAMS_H

#include "kybos/Library/Expr.h"

namespace kybos::ir {

/// A seed and a stream number, both i64.
struct StreamExpr {
  Expr seed;
  Expr stream;

  /// Four i32 words.
  Exprs block(Expr index) const;
  /// A block, read as a stream.
  StreamExpr child(Expr index) const;
  StreamExpr derive(uint32_t tag) const;
  /// The stream's digit of the block that eight neighbours share.
  Expr sharedDigit() const;
};

/// The arithmetic of kybos.philox, on scalars.
Exprs computePhilox(StreamExpr stream, Expr block);

Expr joinWords(Expr low, Expr high);

/// What a block is read as. A stream counts each family's draws apart, so that
/// no draw wastes a word and a block's normals are computed together. The
/// numbers are part of the stream's definition.
enum class Family : uint8_t {
  Word32,
  Word64,
  Normal32,
  Normal64,
  /// Reads no block: its count only numbers the substreams.
  Substream,
  /// The halves of 32-bit words, each in an i32.
  Digit
};

inline constexpr std::array allFamilies{Family::Word32,    Family::Word64,
                                        Family::Normal32,  Family::Normal64,
                                        Family::Substream, Family::Digit};

inline constexpr unsigned digitWidth = 16;

constexpr unsigned variatesPerBlock(Family family) {
  if (family == Family::Substream)
    return 1;
  if (family == Family::Digit)
    return 8;
  return family == Family::Word32 || family == Family::Normal32 ? 4 : 2;
}

mlir::Type variateType(mlir::Builder &builder, Family family);

Exprs readVariates(Family family, llvm::ArrayRef<Expr> words,
                   bool usesHardwareMath = false);

/// The one of a block's variates that a position names.
Expr pickVariate(llvm::ArrayRef<Expr> variates, Expr position);

/// The block that holds the variate at a position.
Expr blockOf(Family family, Expr position);

/// The block of an item's stream that holds a family's next variate.
Expr familyBlockOf(Family family, Expr count);

/// A stream's first digit is in this block of the first of eight neighbours.
inline constexpr uint64_t sharedBlock = 0xFE00000000000000;
StreamExpr sharingStream(StreamExpr stream);

/// The arithmetic of kybos.shared_digit, given the shared block's words.
Expr pickSharedDigit(StreamExpr stream, llvm::ArrayRef<Expr> words);

/// Where the sample at a position takes any further words from.
StreamExpr substream(StreamExpr parent, Family family, Expr position);

} // namespace kybos::ir

#endif // KYBOS_LIBRARY_STREAMS_H
