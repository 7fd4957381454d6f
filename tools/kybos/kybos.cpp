#include "CommandLine.h"
#include "kybos/Compiler/Compiler.h"
#include "kybos/Runtime/Matmul.h"

#include <algorithm>
#include <iostream>

using namespace kybos::tool;

static void printOverview(const std::vector<Command> &commands) {
  std::cout << "Compiles and runs reproducible random kernels.\n\n";
  for (const Command &command : commands)
    std::cout << "kybos " << command.name << " " << command.arguments
              << "\n    " << command.summary << "\n";
  std::cout << "kybos [COMMAND] --help\nkybos --version\n";
}

static void dispatch(const std::vector<std::string> &words) {
  std::vector<Command> commands{devicesCommand(), compileCommand(),
                                runCommand(), checkCommand()};
  if (words.empty())
    throw Misuse("give a command");
  if (words.front() == "--help" || words.front() == "-h")
    return printOverview(commands);
  if (words.front() == "--version") {
    std::cout << kybos::compilerVersion() << "\nArm Compute Library: "
              << kybos::computeLibraryVersion().value_or("off") << "\n";
    return;
  }

  auto command = std::ranges::find(commands, words.front(), &Command::name);
  if (command == commands.end())
    throw Misuse("unknown command '" + words.front() + "'");
  command->options["--help"] = command->options["-h"] = Takes::Nothing;
  CommandLine line({words.begin() + 1, words.end()}, command->options);
  if (line.has("--help") || line.has("-h"))
    std::cout << "kybos " << command->name << " " << command->arguments
              << "\n\n"
              << command->summary << "\n\n"
              << command->details;
  else
    command->run(line);
}

int main(int argc, char **argv) {
  try {
    dispatch({argv + 1, argv + argc});
    if (!std::cout.flush())
      throw kybos::Error("cannot write to standard output");
    return 0;
  } catch (const Misuse &misuse) {
    std::cerr << "kybos: " << misuse.what() << "\nSee 'kybos --help'.\n";
    return 2;
  } catch (const std::exception &failure) {
    std::cout.flush();
    std::cerr << failure.what() << "\n";
    return 1;
  }
}
