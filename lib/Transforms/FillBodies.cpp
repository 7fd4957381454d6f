#include "FillBodies.h"

#include "kybos/Library/Effects.h"
#include "kybos/Library/Sfc64.h"
#include "kybos/Runtime/Sfc64.h"
#include "kybos/Transforms/Arrays.h"
#include "kybos/Transforms/Passes.h"

using namespace mlir;

namespace kybos::ir {

FillFrame::FillFrame(const FillSignature &signature, Type sampleType,
                     ArrayRef<Expr> arguments)
    : signature(signature), distribution(*signature.distribution),
      sampleType(sampleType), family(familyFor(distribution, sampleType)),
      item(arguments[0]), generator{arguments[1], arguments[2]},
      position(arguments[3]), operands(arguments.drop_front(4).drop_back()),
      out(arguments.back()) {}

bool FillFrame::hasArrays() const {
  return llvm::any_of(
      operands, [](Expr operand) { return isa<MemRefType>(operand.type()); });
}

Exprs FillFrame::parametersAt(Expr index) const {
  ImplicitLocOpBuilder &builder = index.builder();
  Exprs parameters = operands;
  for (Expr &parameter : parameters)
    if (isa<MemRefType>(parameter.type()))
      parameter = {builder, memref::LoadOp::create(builder, parameter.value(),
                                                   toIndex(index))};
  if (signature.takesEndpoint()) {
    Expr endpoint = parameters.pop_back_val();
    parameters.back() = parameters.back() + endpoint;
  }
  return parameters;
}

Expr FillFrame::size() const {
  Value axis = toIndex(item.like(0));
  return fromIndex(item.builder(),
                   memref::DimOp::create(item.builder(), out.value(), axis));
}

/// Stores a bool as 0 or 1 of any type.
static Expr convert(Expr sample, Type type) {
  if (sample.type() == type)
    return sample;
  Expr zero(sample.builder(),
            arith::ConstantOp::create(sample.builder(),
                                      sample.builder().getZeroAttr(type)));
  return select(sample, zero.like(1), zero);
}

void FillFrame::store(ArrayRef<Expr> samples, Expr index) const {
  SmallVector<Value> values;
  for (Expr sample : samples)
    values.push_back(convert(sample, sampleType));
  StoreRunOp::create(index.builder(), values, out.value(), index, size(),
                     index.like(0), index.like(1));
}

/// The one variate at a position, or nothing in a family that has none.
static Expr variateAt(StreamExpr stream, Family family, Expr position) {
  if (family == Family::Substream)
    return {};
  return pickVariate(
      readVariates(family, stream.block(blockOf(family, position))), position);
}

void buildPhiloxFill(const FillFrame &fill) {
  Exprs parameters = fill.parametersAt(fill.item);
  Family family = fill.family;
  StreamExpr stream =
      fillStream(fill.distribution, fill.sampleType, fill.generator);
  Expr first = fill.position + fill.item;
  Exprs samples;
  if (fill.signature.samplesPerItem() == 1) {
    samples = {variateAt(stream, family, first)};
  } else {
    Expr block = blockOf(family, fill.position) + fill.item;
    first = block * variatesPerBlock(family);
    samples = readVariates(family, stream.block(block));
  }
  for (auto entry : llvm::enumerate(samples)) {
    auto own = [&] { return substream(stream, family, first + entry.index()); };
    entry.value() = sample(fill.distribution, {entry.value(), parameters, own});
  }
  fill.store(samples, first - fill.position);
}

void buildSfc64Fill(const FillFrame &fill) {
  using namespace kybos::sfc64;
  SmallVector<Family, 3> families =
      sfc::familiesOf(fill.distribution, fill.sampleType);
  unsigned rowsPerStep = sfc::variatesPerWord(families.front());
  int64_t stride = rowsPerStep * runsPerTile;
  StreamExpr runs =
      fillStream(fill.distribution, fill.sampleType, fill.generator)
          .derive(streamTag::runs);
  StreamExpr substreams = substream(runs, fill.family, fill.position);

  Expr skipped = fill.position & (samplesPerTile - 1), size = fill.size();
  Expr firstRun = (fill.position - skipped) >> llvm::Log2_64(rowsPerTile);
  Expr lane = fill.item & (runsPerTile - 1);
  // The index in the buffer of the run's first sample, which may be outside it.
  Expr top = (fill.item - lane) * rowsPerTile + lane - skipped;

  auto storeSample = [&](ArrayRef<Expr> variates, Expr index) {
    auto own = [&] {
      return StreamExpr{substreams.seed, substreams.stream + index};
    };
    fill.store(sfc::sampleFrom(fill.distribution, fill.sampleType, variates,
                               fill.parametersAt(index), own),
               index);
  };
  auto storeStep = [&](ArrayRef<Expr> words, Expr offset) {
    SmallVector<Exprs, 3> variates;
    for (auto [family, word] : llvm::zip(families, words))
      variates.push_back(sfc::readWord(family, word));
    for (unsigned row = 0; row < rowsPerStep; ++row) {
      Exprs own;
      for (const Exprs &ofFamily : variates)
        own.push_back(ofFamily[row]);
      Expr index = top + (offset + row * runsPerTile);
      if (fill.hasArrays())
        when(unsignedLess(index, size), [&] { storeSample(own, index); });
      else
        storeSample(own, index);
    }
  };

  // A step outside the buffer only makes its words. In 32 bits, that test is
  // cheap beside them.
  auto narrow = [](Expr offset) {
    return resizeUnsigned(signedMin(signedMax(offset, 0), samplesPerTile), 32);
  };
  Expr begin = narrow((runsPerTile - stride) - top);
  Expr length = narrow(size - top) - begin;
  Expr last = signedMin(skipped + size, samplesPerTile);
  Exprs state = sfc::seedState({runs.seed, runs.stream + firstRun + fill.item});
  state.push_back(size.like(0));
  repeatWhile(
      state, [&](ArrayRef<Expr> now) { return now.back() < last; },
      [&](ArrayRef<Expr> now) {
        Exprs next(now), words;
        for (size_t i = 0; i < families.size(); ++i)
          words.push_back(sfc::nextWord(next));
        Expr offset = resizeUnsigned(now.back(), 32);
        when(unsignedLess(offset - begin, length),
             [&] { storeStep(words, now.back()); });
        next.back() = now.back() + stride;
        return next;
      });
}

} // namespace kybos::ir
