#include "CommandLine.h"

#include "kybos/Runtime/Error.h"

using namespace kybos::tool;

static bool isOption(const std::string &word) {
  char *end = nullptr;
  static_cast<void>(std::strtod(word.c_str(), &end));
  return word.size() > 1 && word.front() == '-' && *end != '\0';
}

CommandLine::CommandLine(std::span<const std::string> words,
                         const Options &known) {
  for (auto next = words.begin(); next != words.end();) {
    const std::string &word = *next++;
    if (word == "--") {
      positionals.insert(positionals.end(), next, words.end());
      break;
    }
    if (!isOption(word)) {
      positionals.push_back(word);
      continue;
    }

    std::string name = word.substr(0, word.find('='));
    auto option = known.find(name);
    if (option == known.end())
      throw Misuse("unknown option '" + name + "'");
    Takes takes = option->second;
    if (takes == Takes::One && has(name))
      throw Misuse(name + " is given twice");

    std::vector<std::string> given;
    if (name != word)
      given.push_back(word.substr(name.size() + 1));
    else if (takes != Takes::Nothing)
      while (next != words.end() && !isOption(*next) &&
             (takes == Takes::Many || given.empty()))
        given.push_back(*next++);
    if (given.empty() != (takes == Takes::Nothing))
      throw Misuse(name +
                   (given.empty() ? " needs a value" : " takes no value"));
    values[name].insert(values[name].end(), given.begin(), given.end());
  }
}

std::optional<std::string> CommandLine::value(const std::string &option) const {
  if (!has(option))
    return std::nullopt;
  return values.at(option).front();
}

std::vector<std::string>
CommandLine::allValues(const std::string &option) const {
  return has(option) ? values.at(option) : std::vector<std::string>();
}

std::optional<kybos::Selector> CommandLine::selector() const {
  try {
    return value("--device");
  } catch (const ValueError &error) {
    throw Misuse(std::string("--device: ") + error.what());
  }
}
