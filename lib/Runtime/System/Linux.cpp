#include "kybos/System/Linux.h"

#include "kybos/Runtime/Exceptions.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <memory>
#include <sched.h>
#include <span>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

using namespace kybos;

unsigned detail::countUsableCores(pid_t process) {
  cpu_set_t allowed;
  unsigned cores = sched_getaffinity(process, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : std::thread::hardware_concurrency();
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  if (uint64_t quota = 0, period = 0; limit >> quota >> period && period != 0)
    cores = std::min<uint64_t>(cores, (quota + period - 1) / period);
  return std::max(cores, 1U);
}

std::optional<std::string> detail::readProcessorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (size_t colon = line.find(": ");
        line.starts_with("model name") && colon != std::string::npos)
      return line.substr(colon + 2, line.find_last_not_of(' ') - colon - 1);
  return std::nullopt;
}

uint64_t detail::physicalMemoryBytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

int64_t detail::levelTwoCacheBytes() { return sysconf(_SC_LEVEL2_CACHE_SIZE); }

void detail::preferHugePages(void *memory, size_t bytes) {
  constexpr size_t hugePage = size_t{2} << 20;
  if (std::align(hugePage, hugePage, memory, bytes))
    madvise(memory, bytes / hugePage * hugePage, MADV_HUGEPAGE);
}

std::optional<std::string> detail::findLibraryPath(const void *address) {
  Dl_info place;
  if (!dladdr(address, &place))
    return std::nullopt;
  return place.dli_fname;
}

bool detail::isCalledFrom(std::string_view library) {
  std::array<void *, 5> frames{};
  int count = backtrace(frames.data(), frames.size());
  return std::ranges::any_of(std::span(frames).first(count), [&](void *frame) {
    return findLibraryPath(frame).value_or("").find(library) !=
           std::string::npos;
  });
}

std::vector<std::string> detail::listAncestorPrograms() {
  std::vector<std::string> programs;
  for (pid_t process = getppid(); process > 0;) {
    std::string folder = "/proc/" + std::to_string(process);
    std::error_code isHidden;
    auto program = std::filesystem::read_symlink(folder + "/exe", isHidden);
    if (!isHidden)
      programs.push_back(program);
    std::ifstream status(folder + "/status");
    process = 0;
    for (std::string line; std::getline(status, line);)
      if (line.starts_with("PPid:"))
        process = std::stoi(line.substr(line.find(':') + 1));
  }
  return programs;
}

std::string detail::readBuildNotes(const void *address) {
  struct Search {
    uintptr_t address;
    std::string notes;
  } search{reinterpret_cast<uintptr_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *context) {
        auto &search = *static_cast<Search *>(context);
        uintptr_t place = search.address - library->dlpi_addr;
        std::span segments(library->dlpi_phdr, library->dlpi_phnum);
        if (std::ranges::none_of(segments, [&](const auto &segment) {
              return segment.p_type == PT_LOAD &&
                     place - segment.p_vaddr < segment.p_memsz;
            }))
          return 0;
        for (const auto &segment : segments)
          if (segment.p_type == PT_NOTE)
            search.notes.append(reinterpret_cast<const char *>(
                                    library->dlpi_addr + segment.p_vaddr),
                                segment.p_memsz);
        return 1;
      },
      &search);
  return search.notes;
}

void detail::appendToPerfMap(std::string_view lines) {
  std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  // Other JITs in the process append to it too.
  int file = open(path.c_str(),
                  O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0)
    throw FileError("cannot open " + path, errno);
  ssize_t written = write(file, lines.data(), lines.size());
  int problem = written < 0 ? errno : ENOSPC;
  close(file);
  if (written != std::ssize(lines))
    throw FileError("cannot write " + path, problem);
}

void detail::callAtExit(void (*handler)(int, void *), void *context) {
  on_exit(handler, context);
}

void detail::signalWhenParentEnds(int signalNumber) {
  if (prctl(PR_SET_PDEATHSIG, signalNumber) != 0)
    throw FileError("cannot watch the parent process", errno);
}
