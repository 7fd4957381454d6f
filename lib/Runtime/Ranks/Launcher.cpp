#include "Ranks/Launcher.h"

#include "Support/Text.h"

#include <climits>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// The variables that a launcher sets.
struct Convention {
  const char *name;
  const char *index;
  const char *count;
  const char *localIndex;
  const char *localCount;
  const char *obstacle;
};

/// Slurm comes last, as the others may run inside its steps.
constexpr auto mpiConventions = std::to_array<Convention>({
    {"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"mpirun or srun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID",
     "MPI_LOCALNRANKS"},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
});

constexpr Convention torchrun{
    "torchrun (RANK and WORLD_SIZE are set)",
    "RANK",
    "WORLD_SIZE",
    "LOCAL_RANK",
    "LOCAL_WORLD_SIZE",
    "Kybos reaches its other ranks only through torch.distributed; in Python, "
    "call torch.distributed.init_process_group first"};

std::optional<int> readNumber(const char *variable) {
  std::optional<std::string> text =
      variable ? getEnvironment(variable) : std::nullopt;
  if (!text)
    return std::nullopt;
  std::optional<uint32_t> number = parseCount(*text);
  if (!number || *number > INT_MAX)
    throw ValueError(concat(variable, " must be a count, not '", *text, "'"));
  return *number;
}

std::optional<Launcher> read(const Convention &convention) {
  int count = readNumber(convention.count).value_or(1);
  std::optional<int> index =
      count > 1 ? readNumber(convention.index) : std::nullopt;
  if (!index)
    return std::nullopt;
  if (*index >= count)
    throw ValueError(concat(convention.index, " is ", *index, ", but ",
                            convention.count, " is only ", count));
  std::optional<int> localIndex = readNumber(convention.localIndex);
  if (!localIndex)
    localIndex = readNumber("SLURM_LOCALID");
  return Launcher{convention.name,
                  convention.obstacle,
                  {*index, count, localIndex.value_or(0),
                   readNumber(convention.localCount).value_or(1)}};
}

} // namespace

std::optional<Launcher> detail::findLauncher() {
  std::optional<Launcher> torch = read(torchrun);
  bool isCountKnown = false;
  for (const Convention &convention : mpiConventions) {
    isCountKnown |= getEnvironment(convention.count).has_value();
    // Job scripts often copy MPI's numbers into PyTorch's variables.
    if (std::optional<Launcher> found = read(convention))
      return !torch || (torch->rank.index == found->rank.index &&
                        torch->rank.count == found->rank.count)
                 ? found
                 : torch;
  }
  if (!torch && !isCountKnown)
    for (const char *variable : {"PMIX_RANK", "PMI_PORT"})
      if (getEnvironment(variable))
        throw CollectiveError(
            concat(variable, " is set, by a launcher that Kybos does not "
                             "support; use mpirun or srun"));
  return torch;
}

void detail::refuseLauncher(const Launcher &launcher,
                            std::string_view problem) {
  throw CollectiveError(concat("this process is rank ", launcher.rank.index,
                               " of ", launcher.rank.count, " under ",
                               launcher.name, ", but ", problem));
}
