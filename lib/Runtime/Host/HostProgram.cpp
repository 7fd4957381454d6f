#include "kybos/Runtime/HostProgram.h"

#include "Host/Calls.h"
#include "kybos/Runtime/Error.h"
#include "kybos/Runtime/Native.h"

#include <algorithm>

namespace kybos {

namespace {
struct Frame : abi::HostFrame {
  detail::HostCalls &calls;
  const Code &code;
  std::exception_ptr error;
};
} // namespace

/// Rethrows the current error as its own class, with the site's location.
template <typename... Classes>
[[noreturn]] static void relocate(const Error &error, FailureSite site) {
  site.message.clear();
  for (char c : std::string_view(error.what()))
    site.message.append(c == '{' || c == '}' ? 2 : 1, c);
  std::string message = formatFailure(site, {});
  (..., (dynamic_cast<const Classes *>(&error) ? throw Classes(message) : 0));
  if (const auto *collective = dynamic_cast<const CollectiveError *>(&error))
    throw CollectiveError(message, collective->absentRank());
  throw Error(message);
}

static void performAt(Frame &frame, abi::HostCall call, const FailureSite &site,
                      uint64_t *words) {
  try {
    frame.calls.perform(call, site, words);
  } catch (const LaunchError &) {
    throw;
  } catch (const Error &error) {
    relocate<ValueError, TypeError, IndexError, OverflowError, OutOfMemoryError,
             ArtifactError, DeviceError, NoCodeError, CancelledError>(error,
                                                                      site);
  }
}

/// No exception may unwind through compiled code: only debuggers see its
/// tables.
static uint32_t handleCall(abi::HostFrame *base, abi::HostCall call,
                           uint32_t site, uint64_t *words) noexcept {
  auto &frame = *static_cast<Frame *>(base);
  try {
    performAt(frame, call, frame.code.sites.at(site), words);
    return 1;
  } catch (...) {
    frame.error = std::current_exception();
    return 0;
  }
}

static std::vector<uint64_t> bindArguments(const Signature &main,
                                           const std::vector<Scalar> &given) {
  if (given.size() > main.parameters.size())
    throw TypeError("@main takes " + std::to_string(main.parameters.size()) +
                    " arguments, not " + std::to_string(given.size()));
  std::vector<uint64_t> words;
  for (const Parameter &parameter : main.parameters) {
    if (words.size() < given.size())
      words.push_back(given[words.size()].convertTo(parameter.dtype).bits());
    else if (parameter.defaultBits)
      words.push_back(*parameter.defaultBits);
    else
      throw TypeError("@main needs an argument for `" + parameter.name + "`");
  }
  return words;
}

void runMain(const Program &program, const std::vector<Scalar> &arguments,
             std::ostream &output, const World &across) {
  const std::optional<CompiledFunction> &main = program.artifact().main;
  if (!main)
    throw ValueError("the program has no @main");
  auto code = std::ranges::find(main->codes, hostTarget(), &Code::target);
  if (code == main->codes.end())
    throw NoCodeError("@main was not compiled for " +
                      std::string(hostArchitecture()) +
                      "; add that to the targets of `kybos compile`");

  std::vector<uint64_t> words = bindArguments(main->signature, arguments);
  NativeImage image(*code);
  if (across.size() > 1)
    defaultGenerator().setState(GeneratorState::parse(
        across.broadcast(defaultGenerator().getState().serialize())));
  detail::HostCalls calls(program, output, across);
  Frame frame{{handleCall, words.data()}, calls, *code, nullptr};
  image.entry<abi::HostEntry>()(&frame);
  if (std::exception_ptr error = calls.finish(frame.error))
    std::rethrow_exception(error);
}

} // namespace kybos
