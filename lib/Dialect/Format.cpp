#include "kybos/Dialect/Format.h"

#include "kybos/Dialect/DTypes.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/Formatting.h"

using namespace mlir;
using namespace kybos::ir;

static std::optional<FormatField> parseField(StringRef field) {
  if (field.empty())
    return FormatField{};
  if (field == ":u" || field == ":x")
    return FormatField{field.back()};
  unsigned decimals = 0;
  if (field.consume_front(":.") && !field.consumeInteger(10, decimals) &&
      decimals < 100 && (field == "f" || field == "e"))
    return FormatField{field.back(), decimals};
  return std::nullopt;
}

FailureOr<Format> kybos::ir::parseFormat(Operation *op, StringRef format,
                                         size_t valueCount) {
  Format parsed{{""}, {}};
  while (!format.empty()) {
    char next = format.front();
    if (format.consume_front("{{") || format.consume_front("}}")) {
      parsed.texts.back() += next;
    } else if (next == '{' && format.contains('}')) {
      auto [text, rest] = format.drop_front().split('}');
      std::optional<FormatField> field = parseField(text);
      if (!field)
        return op->emitOpError("has the unknown field '{") << text << "}'";
      parsed.fields.push_back(*field);
      parsed.texts.emplace_back();
      format = rest;
    } else if (next == '{' || next == '}') {
      return op->emitOpError("has an unmatched '")
             << next << "'; write it twice to show a brace";
    } else {
      parsed.texts.back() += next;
      format = format.drop_front();
    }
  }
  if (parsed.fields.size() != valueCount)
    return op->emitOpError("has ")
           << parsed.fields.size() << " fields for " << valueCount << " values";
  return parsed;
}

LogicalResult kybos::ir::verifyPattern(Operation *op, StringRef format,
                                       TypeRange values) {
  Pattern pattern;
  try {
    pattern = Pattern::parse(format);
  } catch (const ValueError &error) {
    return op->emitOpError(error.what());
  }
  if (pattern.fields.size() != values.size())
    return op->emitOpError("has ") << pattern.fields.size() << " fields for "
                                   << values.size() << " values";
  for (auto [field, type] : llvm::zip(pattern.fields, values)) {
    DType own = toDType(type), shown = field.dtype.value_or(own);
    if (own != DType::I64 && sizeOf(shown) != sizeOf(own))
      return op->emitOpError("cannot show ")
             << type << " as " << toString(shown);
    try {
      formatValue(Scalar::fromBits(shown, 0), field.specification);
    } catch (const ValueError &error) {
      return op->emitError(error.what());
    }
  }
  return success();
}

std::string kybos::ir::escapeFormat(StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return escaped;
}
