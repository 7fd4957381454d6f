#include "Ranks/MpiLibrary.h"

#include "Support/Text.h"
#include "kybos/Runtime/Exceptions.h"
#include "kybos/System/Linux.h"

#include <algorithm>
#include <array>
#include <bit>
#include <dlfcn.h>
#include <filesystem>

using namespace kybos;
using namespace kybos::detail;

namespace {

constexpr const char *variable = "KYBOS_MPI_LIBRARY";
using Names = std::vector<std::string>;

/// Those that understand this process's launcher come first.
Names libraryNames() {
  Names names{"libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"};
  bool suitsOpenMpi =
      getEnvironment("OMPI_COMM_WORLD_SIZE") || getEnvironment("PMIX_RANK");
  names.insert(suitsOpenMpi ? names.begin() : names.end(), "libmpi.so.40");
  names.emplace_back("libmpi_abi.so.1");
  return names;
}

/// The `lib` beside the launcher's `bin`. That of an MPI from pip or conda is
/// not among the folders that the system searches.
std::optional<std::filesystem::path> findLaunchersFolder() {
  constexpr auto launchers = std::to_array<std::string_view>(
      {"hydra_pmi_proxy", "mpiexec", "mpirun", "prte", "orte"});
  for (std::filesystem::path program : listAncestorPrograms())
    for (std::string_view launcher : launchers)
      if (program.filename().string().starts_with(launcher))
        return program.parent_path().parent_path() / "lib";
  return std::nullopt;
}

bool isLoaded(const std::string &name) {
  void *handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle && dlclose(handle) == 0;
}

VendorLibrary openFunctions() {
  if (getEnvironment(variable))
    return {"", variable};
  Names names = libraryNames();
  if (auto loaded = std::ranges::find_if(names, isLoaded);
      loaded != names.end())
    return {loaded->c_str(), variable};
  if (std::optional<std::filesystem::path> folder = findLaunchersFolder())
    for (const std::string &name : names)
      if (std::error_code isHidden; exists(*folder / name, isHidden))
        return {(*folder / name).c_str(), variable};
  Names problems;
  for (const std::string &name : names) {
    try {
      return {name.c_str(), variable};
    } catch (const DeviceError &error) {
      problems.emplace_back(error.what());
    }
  }
  throw DeviceError(join(problems));
}

bool has(const VendorLibrary &library, const char *symbol) {
  void *address = nullptr;
  library.find(address, symbol);
  return address != nullptr;
}

/// A library with another interface may have the function too, and gives -1.
bool hasStandardInterface(const VendorLibrary &library) {
  int (*getVersion)(int *, int *) = nullptr;
  library.find(getVersion, "MPI_Abi_get_version");
  int major = 0;
  int minor = 0;
  return getVersion && getVersion(&major, &minor) == 0 && major == 1;
}

MpiConstants<void *> standardConstants() {
  auto handle = [](uintptr_t value) { return std::bit_cast<void *>(value); };
  return {handle(0x101), handle(0x102), handle(0x247), handle(0x143), 0, 2048};
}

MpiConstants<void *> openMpiConstants(const VendorLibrary &library) {
  auto handle = [&](const char *symbol) {
    // A program that links Open MPI may hold the object itself.
    void *address = dlsym(RTLD_DEFAULT, symbol);
    if (!address)
      library.require(address, symbol);
    return address;
  };
  return {handle("ompi_mpi_comm_world"),
          handle("ompi_mpi_comm_self"),
          handle("ompi_mpi_byte"),
          handle("ompi_mpi_errors_return"),
          0,
          2};
}

constexpr MpiConstants<int> mpichConstants{0x44000000, 0x44000001, 0x4c00010d,
                                           0x54000001, 1,          2};

} // namespace

MpiLibrary MpiLibrary::open() {
  VendorLibrary library = openFunctions();
  if (hasStandardInterface(library))
    return {library, standardConstants()};
  if (has(library, "ompi_mpi_comm_world"))
    return {library, openMpiConstants(library)};
  // MPICH's header names this function, so all with its interface have it.
  if (has(library, "MPIR_Dup_fn"))
    return {library, mpichConstants};
  throw DeviceError("the library has neither MPICH's binary interface, nor "
                    "Open MPI's, nor the standard one");
}
