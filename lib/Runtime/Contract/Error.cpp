#include "kybos/Runtime/Error.h"

#include "Support/Text.h"
#include "kybos/Runtime/Formatting.h"

#include <fstream>
#include <sys/stat.h>

using namespace kybos;
using namespace kybos::detail;

static std::string substitute(std::string_view pattern,
                              std::span<const int64_t> details) {
  try {
    return Pattern::parse(pattern).fill(
        std::vector<uint64_t>(details.begin(), details.end()));
  } catch (const ValueError &) {
    // The failure matters more than a flaw in its message.
    return std::string(pattern);
  }
}

static std::optional<std::string> readLine(const SourceLocation &location) {
  // A pipe or a terminal would block.
  struct stat status;
  if (location.line == 0 || stat(location.file.c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode))
    return std::nullopt;
  std::ifstream file(location.file);
  std::string line;
  for (uint32_t number = 0; number < location.line; ++number)
    if (!std::getline(file, line))
      return std::nullopt;
  if (line.ends_with('\r'))
    line.pop_back();
  return line;
}

/// Columns count bytes from 1; a terminal shows characters.
static std::string quote(std::string_view line, uint32_t column) {
  size_t indent = line.find_first_not_of(" \t");
  if (indent == std::string_view::npos)
    return "";
  std::string text = concat("\n    ", line.substr(indent));
  if (column <= indent || column > line.size() + 1)
    return text;
  text += "\n    ";
  for (char letter : line.substr(indent, column - 1 - indent))
    if (bool continuesCharacter = (letter & 0xC0) == 0x80; !continuesCharacter)
      text += letter == '\t' ? '\t' : ' ';
  return text + '^';
}

std::string kybos::formatFailure(const FailureSite &site,
                                 std::span<const int64_t> details,
                                 std::optional<int64_t> item) {
  const SourceLocation &location = site.location;
  std::string text;
  if (!location.file.empty())
    text =
        concat(location.file, ":", location.line, ":", location.column, ": ");
  text += substitute(site.message, details);
  if (item)
    text += concat(", in item ", *item);
  if (std::optional<std::string> line = readLine(location))
    text += quote(*line, location.column);
  return text;
}

LaunchError::LaunchError(const FailureSite &site,
                         std::span<const int64_t> details,
                         std::optional<int64_t> item)
    : Error(formatFailure(site, details, item)), failureKind(site.kind),
      where(site.location), failingItem(item) {}
