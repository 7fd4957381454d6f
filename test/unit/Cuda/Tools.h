// Running other programs from a test.

#ifndef KYBOS_TEST_UNIT_CUDA_TOOLS_H
#define KYBOS_TEST_UNIT_CUDA_TOOLS_H

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

inline bool isFullRun() {
  const char *full = std::getenv("KYBOS_FULL_TESTS");
  return full && std::string(full) == "1";
}

inline std::string readText(const std::filesystem::path &file) {
  std::ifstream stream(file);
  return {std::istreambuf_iterator<char>(stream), {}};
}

inline bool runTool(std::vector<std::string> words) {
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  int status = -1;
  return posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(),
                     environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directories(path); }
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string write(const std::string &name, const std::string &text) const {
    std::ofstream(path / name) << text;
    return path / name;
  }

  const std::filesystem::path path =
      testing::TempDir() + "kybos-cuda-" + std::to_string(getpid());
};

#endif // KYBOS_TEST_UNIT_CUDA_TOOLS_H
