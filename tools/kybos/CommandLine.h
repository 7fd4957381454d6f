// The commands of `kybos`, and how their arguments are read.

#ifndef KYBOS_TOOLS_KYBOS_COMMANDLINE_H
#define KYBOS_TOOLS_KYBOS_COMMANDLINE_H

#include "kybos/Runtime/Selector.h"

#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace kybos::tool {

/// The command line is wrong, which exits with 2.
class Misuse : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

enum class Takes : uint8_t { Nothing, One, Many };

using Options = std::map<std::string, Takes>;

/// Options may stand anywhere before a `--`. A negative number is no option.
class CommandLine {
public:
  CommandLine(std::span<const std::string> words, const Options &known);

  bool has(const std::string &option) const { return values.contains(option); }
  std::optional<std::string> value(const std::string &option) const;
  std::vector<std::string> allValues(const std::string &option) const;
  /// What `--device` gives.
  std::optional<Selector> selector() const;

  std::vector<std::string> positionals;

private:
  std::map<std::string, std::vector<std::string>> values;
};

struct Command {
  std::string name;
  std::string arguments;
  std::string summary;
  /// The rest of its `--help`.
  std::string details;
  Options options;
  void (*run)(const CommandLine &line);
};

Command devicesCommand();
Command compileCommand();
Command runCommand();
Command checkCommand();

} // namespace kybos::tool

#endif // KYBOS_TOOLS_KYBOS_COMMANDLINE_H
