#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/Runtime/Formatting.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

static Pattern::Field parseField(std::string_view text) {
  size_t colon = std::min(text.find(':'), text.size());
  std::string_view type = text.substr(0, colon);
  Pattern::Field field{
      std::nullopt, std::string(text.substr(std::min(colon + 1, text.size())))};
  for (DType dtype :
       {DType::Bool, DType::I8, DType::U8, DType::I16, DType::U16, DType::I32,
        DType::U32, DType::I64, DType::U64, DType::F32, DType::F64})
    if (toString(dtype) == type)
      field.dtype = dtype;
  if (!field.dtype && !type.empty())
    throw ValueError(concat("has the unknown field '{", text, "}'"));
  return field;
}

Pattern Pattern::parse(std::string_view text) {
  Pattern pattern{{""}, {}};
  while (!text.empty()) {
    char next = text.front();
    if (text.starts_with("{{") || text.starts_with("}}")) {
      pattern.texts.back() += next;
      text.remove_prefix(2);
    } else if (next != '{' && next != '}') {
      pattern.texts.back() += next;
      text.remove_prefix(1);
    } else if (size_t end = text.find('}'); next == '{' && end != text.npos) {
      pattern.fields.push_back(parseField(text.substr(1, end - 1)));
      pattern.texts.emplace_back();
      text.remove_prefix(end + 1);
    } else {
      throw ValueError(concat("has an unmatched '", text.substr(0, 1),
                              "'; write it twice to show a brace"));
    }
  }
  return pattern;
}

std::string Pattern::str() const {
  std::string text;
  for (size_t i = 0; i < texts.size(); ++i) {
    for (char letter : texts[i])
      text.append(letter == '{' || letter == '}' ? 2 : 1, letter);
    if (i == fields.size())
      break;
    const auto &[dtype, specification] = fields[i];
    text += concat("{", dtype ? toString(*dtype) : "",
                   specification.empty() ? "" : ":", specification, "}");
  }
  return text;
}

std::string Pattern::fill(std::span<const uint64_t> bits) const {
  if (bits.size() < fields.size())
    throw ValueError(
        concat("has ", fields.size(), " fields for ", bits.size(), " values"));
  std::string text = texts.front();
  for (size_t i = 0; i < fields.size(); ++i) {
    auto value =
        Scalar::fromBits(fields[i].dtype.value_or(DType::I64), bits[i]);
    text += formatValue(value, fields[i].specification) + texts[i + 1];
  }
  return text;
}
