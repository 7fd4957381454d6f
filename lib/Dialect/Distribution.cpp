#include "kybos/Dialect/Distribution.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace mlir;
using namespace kybos::ir;

static constexpr std::array<StringLiteral, 2> bounds{"low", "high"};
static constexpr std::array<StringLiteral, 2> locAndScale{"loc", "scale"};
static constexpr std::array<StringLiteral, 1> scale{"scale"};

static constexpr std::array<Distribution, 5> distributions{{
    {"bits", false, {}, true},
    {"uniform", true, bounds, true},
    {"normal", true, locAndScale, true},
    {"exponential", true, scale, true},
    {"integers", false, bounds, false},
}};

const Distribution *kybos::ir::findDistribution(StringRef name) {
  for (const Distribution &distribution : distributions)
    if (distribution.name == name)
      return &distribution;
  return nullptr;
}

std::string kybos::ir::listDistributions() {
  SmallVector<StringRef> names;
  for (const Distribution &distribution : distributions)
    names.push_back(distribution.name);
  return llvm::join(names, ", ");
}

LogicalResult kybos::ir::verifyDraw(Operation *op,
                                    const Distribution &distribution,
                                    Type sampleType, TypeRange parameterTypes) {
  bool isFloat = sampleType.isF32() || sampleType.isF64();
  bool isWord =
      sampleType.isSignlessInteger(32) || sampleType.isSignlessInteger(64);
  if (distribution.isFloat ? !isFloat : !isWord)
    return op->emitOpError("draws ")
           << (distribution.isFloat ? "f32 or f64" : "i32 or i64") << " from '"
           << distribution.name << "', not " << sampleType;

  if (parameterTypes.empty() && distribution.hasStandardForm)
    return success();
  if (distribution.parameters.empty())
    return op->emitOpError("takes no parameters for '")
           << distribution.name << "'";
  if (parameterTypes.size() != distribution.parameters.size())
    return op->emitOpError("takes (")
           << llvm::join(distribution.parameters, ", ") << ")"
           << (distribution.hasStandardForm ? " or no parameters" : "")
           << " for '" << distribution.name << "', but has "
           << parameterTypes.size();
  for (auto [name, type] : llvm::zip(distribution.parameters, parameterTypes))
    if (type != sampleType)
      return op->emitOpError("draws ") << sampleType << ", but its parameter '"
                                       << name << "' is " << type;
  return success();
}
