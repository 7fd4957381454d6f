#include "Ranks/Outcome.h"

#include "Support/Text.h"

using namespace kybos;
using namespace kybos::detail;

static void writeFailedCheck(ByteWriter &writer, const LaunchError &error) {
  const SourceLocation &where = error.location();
  writer.putString(where.file);
  writer.put(where.line);
  writer.put(where.column);
  writer.put(error.kind());
  // The message, without what the constructor will put around it again.
  std::string_view message = error.what();
  message =
      message.substr(0, message.find(concat(", in item ", *error.item())));
  if (!where.file.empty())
    message.remove_prefix(message.find(": ", where.file.size()) + 2);
  std::string pattern;
  for (char letter : message)
    pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  writer.putString(pattern);
  writer.put(*error.item());
}

LaunchError detail::readFailedCheck(ByteReader &reader) {
  FailureSite site{
      {reader.getString(), reader.get<uint32_t>(), reader.get<uint32_t>()},
      reader.getEnum(FailureKind::Value),
      reader.getString()};
  return {site, {}, reader.get<int64_t>()};
}

void detail::writeFailure(ByteWriter &writer, const std::exception &error) {
  const auto *check = dynamic_cast<const LaunchError *>(&error);
  if (check && check->item()) {
    writer.put(Outcome::FailedCheck);
    writeFailedCheck(writer, *check);
  } else {
    writer.put(Outcome::Failed);
    writer.putString(error.what());
  }
}

void detail::writeTotals(ByteWriter &writer, const Accumulators &totals,
                         CollectorShares &collectors) {
  writer.put(Outcome::Done);
  collectors.store(writer);
  for (const auto &total : totals)
    total->store(writer);
}
