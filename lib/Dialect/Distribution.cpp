#include "kybos/Dialect/DTypes.h"
#include "kybos/Dialect/Dialect.h"
#include "kybos/Runtime/DistributionRules.h"
#include "kybos/Runtime/Error.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace kybos::ir {

static bool isFloat(Type type) { return type.isF32() || type.isF64(); }

/// Of the types that a parameter can need.
static Type toType(Builder builder, DType dtype) {
  if (dtype == DType::F32 || dtype == DType::F64)
    return dtype == DType::F32 ? builder.getF32Type() : builder.getF64Type();
  return builder.getIntegerType(8 * sizeOf(dtype));
}

/// The types that would do, or nothing if this one does.
static std::optional<StringRef>
correctSampleType(const Distribution &distribution, Type type) {
  auto unless = [](bool fits, StringRef types) {
    return fits ? std::nullopt : std::optional(types);
  };
  switch (distribution.kind) {
  case SampleKind::Float:
    return unless(isFloat(type), "f32 or f64");
  case SampleKind::Word:
    if (distribution.isInterval)
      return unless(isScalarType(type) && type.isSignlessInteger() &&
                        !type.isInteger(1),
                    "i8, i16, i32 or i64");
    return unless(type.isSignlessInteger(32) || type.isSignlessInteger(64),
                  "i32 or i64");
  case SampleKind::Truth:
    return unless(type.isSignlessInteger(1), "i1");
  case SampleKind::Count:
    return unless(type.isSignlessInteger(64), "i64");
  }
  llvm_unreachable("unknown kind of sample");
}

LogicalResult verifyDraw(Operation *op, const Distribution &distribution,
                         Type sampleType, TypeRange parameterTypes) {
  StringRef name = distribution.name;
  if (auto types = correctSampleType(distribution, sampleType))
    return op->emitOpError("draws ")
           << *types << " from '" << name << "', not " << sampleType;

  if (parameterTypes.empty() && distribution.hasStandardForm)
    return success();
  if (distribution.parameters.empty())
    return op->emitOpError("takes no parameters for '") << name << "'";
  SmallVector<StringRef> names;
  for (const DistributionParameter &parameter : distribution.parameters)
    names.push_back(parameter.name);
  if (parameterTypes.size() != names.size())
    return op->emitOpError("takes (")
           << llvm::join(names, ", ") << ")"
           << (distribution.hasStandardForm ? " or no parameters" : "")
           << " for '" << name << "', but has " << parameterTypes.size();

  for (auto [position, type] : llvm::enumerate(parameterTypes)) {
    DType given = type.isF32() ? DType::F32 : DType::F64;
    Type needed = toType(
        Builder(op), kybos::detail::typeOfParameter(
                         distribution, position, toDType(sampleType), given));
    if (type != needed)
      return op->emitOpError("needs ") << needed << " for its parameter '"
                                       << names[position] << "', not " << type;
  }
  return success();
}

/// Reports on `op` and gives null if there is none of this name.
static const Distribution *findDistribution(Operation *op, StringRef name) {
  try {
    return &getDistribution(name);
  } catch (const ValueError &error) {
    op->emitOpError("names an ") << error.what();
    return nullptr;
  }
}

LogicalResult verifyDraw(Operation *op, StringRef name, Type sampleType,
                         TypeRange parameterTypes) {
  const Distribution *named = findDistribution(op, name);
  if (!named)
    return failure();
  return verifyDraw(op, *named, sampleType, parameterTypes);
}

LogicalResult verifyFill(Operation *op, StringRef distribution, Type sampleType,
                         TypeRange parameterTypes) {
  const Distribution *named = findDistribution(op, distribution);
  if (!named)
    return failure();
  if (named->kind == SampleKind::Truth && isScalarType(sampleType))
    sampleType = IntegerType::get(op->getContext(), 1);
  SmallVector<Type> elements;
  for (Type type : parameterTypes)
    elements.push_back(isArrayType(type) ? getElementTypeOrSelf(type) : type);
  return verifyDraw(op, *named, sampleType, elements);
}

} // namespace kybos::ir
