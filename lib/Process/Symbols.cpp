#include "kybos/Process/Symbols.h"

#include "Support/Text.h"
#include "kybos/Process/Fork.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/System/Linux.h"

#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <list>
#include <mutex>
#include <sstream>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The function of Gdb.cpp.
using TellGdb = void (*)(const char *file, uint64_t size);

TellGdb openGdbInterface() {
  std::filesystem::path path =
      findLibraryPath(reinterpret_cast<const void *>(&openGdbInterface))
          .value_or("");
  path.replace_filename("libKybosGdb.so");
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw Error(concat("KYBOS_SYMBOLS names gdb, but ", dlerror()));
  return reinterpret_cast<TellGdb>(dlsym(library, "kybosTellGdb"));
}

struct Tools {
  Tools() {
    std::string wanted = getEnvironment("KYBOS_SYMBOLS").value_or("");
    std::istringstream names(wanted);
    for (std::string name; std::getline(names, name, ',');)
      if (name == "gdb")
        tellGdb = openGdbInterface();
      else if (name == "perf")
        isPerfWanted = true;
      else
        throw ValueError(concat("KYBOS_SYMBOLS must be gdb, perf or gdb,perf, "
                                "not '",
                                wanted, "'"));
  }

  TellGdb tellGdb = nullptr;
  bool isPerfWanted = false;

  std::string perfMap;
  std::list<std::string> symbolFiles;
  std::list<std::shared_ptr<void>> memories;
};

/// Held only within a ForkDelay, so a child finds it free.
constinit std::mutex mutex;
/// Never destroyed: another thread may be running a kernel as the process ends.
constinit Tools *tools = nullptr;

/// A map is for one process, and a child can run its parent's kernels.
void copyPerfMap() {
  if (!tools || tools->perfMap.empty())
    return;
  try {
    appendToPerfMap(tools->perfMap);
  } catch (const FileError &error) {
    std::fprintf(stderr, "kybos: %s\n", error.what());
  }
}

const OnFork onFork(ForkStep::PerfMap, {.inChild = copyPerfMap});

} // namespace

bool detail::areSymbolsWanted() {
  ForkDelay delay;
  std::lock_guard lock(mutex);
  if (!tools)
    tools = new Tools;
  return tools->tellGdb || tools->isPerfWanted;
}

void detail::announce(const Symbol &symbol, std::shared_ptr<void> memory) {
  ForkDelay delay;
  std::lock_guard lock(mutex);
  tools->memories.push_back(std::move(memory));
  if (tools->isPerfWanted) {
    std::ostringstream line;
    line.imbue(std::locale::classic());
    line << std::hex << reinterpret_cast<uintptr_t>(symbol.instructions.data())
         << " " << symbol.instructions.size() << " " << symbol.name << "\n";
    appendToPerfMap(line.view());
    tools->perfMap += line.view();
  }
  if (tools->tellGdb) {
    const std::string &file =
        tools->symbolFiles.emplace_back(makeSymbolFile(symbol));
    tools->tellGdb(file.data(), file.size());
  }
}
