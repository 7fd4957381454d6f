// Ranks under mpirun or srun. The library is opened at run time, so the little
// that is used of it is declared here.

#include "Ranks/Group.h"
#include "Ranks/Launcher.h"
#include "Ranks/MpiLibrary.h"
#include "Support/Text.h"
#include "kybos/Process/Exit.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sys/stat.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t longestErrorText = 1024;

/// MPI counts in an int.
constexpr size_t longestPiece = size_t{1} << 30;
/// How long a rank that has failed waits for the others before it ends them.
constexpr std::chrono::seconds patienceAfterFailure(2);

template <typename Handle>
struct Api : MpiConstants<Handle> {
  Api(const VendorLibrary &library, const MpiConstants<Handle> &constants)
      : MpiConstants<Handle>(constants) {
    library.require(initialized, "MPI_Initialized");
    library.require(finalized, "MPI_Finalized");
    library.require(initThread, "MPI_Init_thread");
    library.require(finalize, "MPI_Finalize");
    library.require(abort, "MPI_Abort");
    library.require(commDup, "MPI_Comm_dup");
    library.require(commRank, "MPI_Comm_rank");
    library.require(commSize, "MPI_Comm_size");
    library.require(setErrhandler, "MPI_Comm_set_errhandler");
    library.require(createKeyval, "MPI_Comm_create_keyval");
    library.require(setAttr, "MPI_Comm_set_attr");
    library.require(ialltoall, "MPI_Ialltoall");
    library.require(isend, "MPI_Isend");
    library.require(irecv, "MPI_Irecv");
    library.require(testall, "MPI_Testall");
    library.require(errorString, "MPI_Error_string");
  }

  void check(int code) const {
    if (code == 0)
      return;
    std::array<char, longestErrorText> text{};
    int length = 0;
    errorString(code, text.data(), &length);
    throw CollectiveError(concat("MPI failed: ", text.data()));
  }

  bool ask(int (*question)(int *)) const {
    int answer = 0;
    check(question(&answer));
    return answer != 0;
  }

  int (*initialized)(int *);
  int (*finalized)(int *);
  int (*initThread)(int *, char ***, int, int *);
  int (*finalize)();
  int (*abort)(Handle, int);
  int (*commDup)(Handle, Handle *);
  int (*commRank)(Handle, int *);
  int (*commSize)(Handle, int *);
  int (*setErrhandler)(Handle, Handle);
  int (*createKeyval)(int (*)(Handle, int, void *, void *, void *, int *),
                      int (*)(Handle, int, void *, void *), int *, void *);
  int (*setAttr)(Handle, int, void *);
  int (*ialltoall)(const void *, int, Handle, void *, int, Handle, Handle,
                   Handle *);
  int (*isend)(const void *, int, Handle, int, int, Handle, Handle *);
  int (*irecv)(void *, int, Handle, int, int, Handle, Handle *);
  int (*testall)(int, Handle *, int *, intptr_t);
  int (*errorString)(int, char *, int *);
};

template <typename Handle>
class MpiTransport final : public Transport {
public:
  MpiTransport(const Api<Handle> &api, int rank) : api(api), rank(rank) {
    // Of our own, so that the program's messages never meet ours.
    api.check(api.commDup(api.commWorld, &communicator));
    api.check(api.setErrhandler(communicator, api.errorsReturn));
  }

  std::vector<Bytes> exchange(const Parcels &parcels,
                              const std::function<void()> &poll) override {
    outgoing = parcels;
    int size = outgoing.size();
    lengths.assign(2 * size, 0);
    for (int peer = 0; peer < size; ++peer)
      lengths[peer] = outgoing[peer]->size();
    api.check(api.ialltoall(lengths.data(), sizeof(uint64_t), api.byteType,
                            &lengths[size], sizeof(uint64_t), api.byteType,
                            communicator, &requests.emplace_back()));
    awaitRequests(poll);

    incoming.assign(size, {});
    for (int peer = 0; peer < size; ++peer) {
      if (peer == rank)
        continue;
      incoming[peer].resize(lengths[size + peer]);
      start(api.irecv, incoming[peer], peer);
      start(api.isend, *outgoing[peer], peer);
    }
    awaitRequests(poll);
    outgoing.clear();
    return std::move(incoming);
  }

  /// The job is aborted when this process exits.
  void abandon() noexcept override {}

private:
  void start(auto transfer, auto &bytes, int peer) {
    for (size_t done = 0; done < bytes.size(); done += longestPiece)
      api.check(transfer(
          &bytes[done], std::min(bytes.size() - done, longestPiece),
          api.byteType, peer, 0, communicator, &requests.emplace_back()));
  }

  /// MPI's own waits spin, taking a core from the ranks that still compute, and
  /// cannot be interrupted.
  void awaitRequests(const std::function<void()> &poll) {
    for (auto begin = Clock::now();;) {
      int isDone = 0;
      api.check(api.testall(requests.size(), requests.data(), &isDone,
                            api.statusesIgnore));
      if (isDone)
        return requests.clear();
      poll();
      if (auto waited = Clock::now() - begin;
          waited < std::chrono::milliseconds(2))
        std::this_thread::yield();
      else
        std::this_thread::sleep_for(std::min<Clock::duration>(
            waited / 32, std::chrono::milliseconds(1)));
    }
  }

  Api<Handle> api;
  int rank;
  Handle communicator{};
  /// Members, since MPI goes on using them after an interruption.
  std::vector<Handle> requests;
  std::vector<uint64_t> lengths;
  Parcels outgoing;
  std::vector<Bytes> incoming;
};

/// What is needed to leave. It is never destroyed.
template <typename Handle>
struct Session {
  Api<Handle> api;
  std::shared_ptr<Group> group;
  bool hasStartedMpi;

  /// Without this, a rank in a collective would wait forever for one that is in
  /// MPI_Finalize.
  void announceExit(int status) const noexcept {
    try {
      WaitObserver impatience(
          [status, deadline = Clock::now() + patienceAfterFailure](Progress) {
            if (status != 0 && Clock::now() > deadline)
              throw CancelledError("the other ranks are still at work");
          });
      group->announceExit();
    } catch (...) {
      std::fflush(nullptr);
      api.abort(api.commWorld, status != 0 ? status : 1);
    }
  }
};

template <typename Handle>
void atExit(const Session<Handle> &session, int status) {
  if (session.api.ask(session.api.finalized))
    return;
  session.announceExit(status);
  if (session.hasStartedMpi)
    session.api.finalize();
}

/// MPI_Finalize calls this first, whoever calls that.
template <typename Handle>
int atFinalize(Handle, int, void *context, void *) {
  static_cast<const Session<Handle> *>(context)->announceExit(0);
  return 0;
}

template <typename Handle>
int copyNothing(Handle, int, void *, void *, void *, int *isCopied) {
  *isCopied = 0;
  return 0;
}

/// A rank's child inherits the variables but, as a rule, not the socket.
bool hasLostLauncher() {
  std::optional<uint32_t> socket =
      parseCount(getEnvironment("PMI_FD").value_or(""));
  struct stat status{};
  return socket && (fstat(*socket, &status) != 0 || !S_ISSOCK(status.st_mode));
}

template <typename Handle>
std::shared_ptr<Group> joinWith(const Api<Handle> &api,
                                const Launcher &launcher) {
  if (api.ask(api.finalized))
    refuseLauncher(launcher, "the program has already finalized MPI");
  bool starts = !api.ask(api.initialized);
  if (starts && hasLostLauncher())
    refuseLauncher(launcher, "it has no connection to the launcher, so it "
                             "seems to be a child of that rank");
  if (int provided = 0; starts)
    api.check(
        api.initThread(nullptr, nullptr, api.threadSerialized, &provided));

  int rank = 0;
  int size = 0;
  api.check(api.commRank(api.commWorld, &rank));
  api.check(api.commSize(api.commWorld, &size));
  // An MPI that does not understand the launcher makes each process rank 0.
  if (size != launcher.rank.count)
    refuseLauncher(launcher, concat("MPI finds ", size,
                                    " in all; use the mpirun that belongs to "
                                    "the library, or srun with --mpi=pmi2 for "
                                    "MPICH and --mpi=pmix for Open MPI"));

  auto *session = new Session<Handle>{
      api,
      std::make_shared<Group>(
          rank, size, std::make_unique<MpiTransport<Handle>>(api, rank)),
      starts};
  onExit([session](int status) { atExit(*session, status); },
         InForkedChild::GoOn);
  int key = 0;
  api.check(
      api.createKeyval(copyNothing<Handle>, atFinalize<Handle>, &key, nullptr));
  api.check(api.setAttr(api.commSelf, key, session));
  return session->group;
}

} // namespace

std::shared_ptr<Group> detail::joinThroughMpi(const Launcher &launcher) {
  try {
    MpiLibrary library = MpiLibrary::open();
    return std::visit(
        [&](const auto &constants) {
          return joinWith(Api(library.functions, constants), launcher);
        },
        library.constants);
  } catch (const DeviceError &error) {
    refuseLauncher(launcher,
                   concat("MPI cannot be used: ", error.what(),
                          "\ninstall the launcher's MPI library, or set "
                          "KYBOS_MPI_LIBRARY to its path"));
  }
}
