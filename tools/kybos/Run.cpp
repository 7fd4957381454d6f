#include "CommandLine.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime/HostProgram.h"
#include "kybos/Runtime/Scope.h"

#include <charconv>
#include <iostream>

using namespace kybos;
using namespace kybos::tool;

template <typename T>
static std::optional<Scalar> parseAs(std::string_view text) {
  T value{};
  const char *end = std::to_address(text.end());
  auto [stop, problem] =
      std::from_chars(std::to_address(text.begin()), end, value);
  if (problem != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

static std::optional<Scalar> parseScalar(std::string_view text, DType dtype) {
  switch (dtype) {
  case DType::Bool:
    if (text != "true" && text != "false")
      return std::nullopt;
    return text == "true";
  case DType::I8:
    return parseAs<int8_t>(text);
  case DType::U8:
    return parseAs<uint8_t>(text);
  case DType::I16:
    return parseAs<int16_t>(text);
  case DType::U16:
    return parseAs<uint16_t>(text);
  case DType::I32:
    return parseAs<int32_t>(text);
  case DType::U32:
    return parseAs<uint32_t>(text);
  case DType::I64:
    return parseAs<int64_t>(text);
  case DType::U64:
    return parseAs<uint64_t>(text);
  case DType::F32:
    return parseAs<float>(text);
  case DType::F16:
  case DType::BF16:
  case DType::F64:
    return parseAs<double>(text);
  }
  return std::nullopt;
}

static std::string describeMain(const std::string &file,
                                const Signature &main) {
  std::string list;
  for (const Parameter &parameter : main.parameters) {
    list += (list.empty() ? "" : ", ") + parameter.name + ": ";
    list += toString(parameter.dtype);
    if (parameter.defaultBits)
      list += " = " +
              Scalar::fromBits(parameter.dtype, *parameter.defaultBits).str();
  }
  return "@main(" + list + ") of " + file;
}

static std::vector<Scalar> parseArguments(const std::string &file,
                                          const Signature &main,
                                          std::span<const std::string> words) {
  if (words.size() > main.parameters.size())
    throw Misuse("too many arguments for " + describeMain(file, main));
  std::vector<Scalar> arguments;
  for (size_t i = 0; i < main.parameters.size(); ++i) {
    const Parameter &parameter = main.parameters[i];
    if (i >= words.size()) {
      if (!parameter.defaultBits)
        throw Misuse("`" + parameter.name + "` is missing for " +
                     describeMain(file, main));
      continue;
    }
    std::optional<Scalar> argument = parseScalar(words[i], parameter.dtype);
    if (!argument)
      throw Misuse("'" + words[i] + "' is not a value for `" + parameter.name +
                   "` in " + describeMain(file, main));
    arguments.push_back(*argument);
  }
  return arguments;
}

static void seedDefaultGenerator(const std::string &engine) {
  try {
    exchangeDefaultGenerator(
        Generator(defaultGenerator().initialSeed(), 0, parseEngine(engine)));
  } catch (const ValueError &error) {
    throw Misuse(std::string("--engine: ") + error.what());
  }
}

static void runFile(const CommandLine &line) {
  if (line.positionals.empty())
    throw Misuse("give a file to run");
  std::optional<Selector> selector = line.selector();
  Program program = openProgram(line.positionals.front());
  const std::string &file = program.source().name;
  if (!program.artifact().main)
    throw ValueError(file + " has no `func.func @main` to run");
  std::vector<Scalar> arguments =
      parseArguments(file, program.artifact().main->signature,
                     std::span(line.positionals).subspan(1));

  if (std::optional<std::string> engine = line.value("--engine"))
    seedDefaultGenerator(*engine);

  World ranks = world();
  try {
    Scope scope(selector ? Placement(*selector) : Placement());
    runMain(program, arguments, std::cout, ranks);
    scope.exit();
  } catch (const Error &error) {
    if (ranks.size() == 1)
      throw;
    throw Error("rank " + std::to_string(ranks.rank()) + ": " + error.what());
  }
}

Command tool::runCommand() {
  return {
      "run",
      "FILE [--device S] [--engine E] [ARG...]",
      "Run @main of an MLIR file or an artifact.",
      "  --device S  run in a scope on the best device that matches the\n"
      "              selector, such as 'gpu,cpu' or 'native:cpu:0'\n"
      "  --engine E  the default generator's engine: philox, sfc64 or sobol\n"
      "  ARG...      the parameters of @main: numbers, 'true' or 'false'\n"
      "\nFILE may be text or bytecode, and '-' is standard input.\n"
      "Under mpirun, the ranks split each sum and mean, and rank 0 prints.\n",
      {{"--device", Takes::One}, {"--engine", Takes::One}},
      runFile};
}
