// Programs, their kernels, and the four ways to run one.

#ifndef KYBOS_RUNTIME_KERNEL_H
#define KYBOS_RUNTIME_KERNEL_H

#include "kybos/Runtime/Array.h"
#include "kybos/Runtime/Artifact.h"
#include "kybos/Runtime/Bank.h"
#include "kybos/Runtime/ExactSum.h"
#include "kybos/Runtime/Generator.h"
#include "kybos/Runtime/Source.h"
#include "kybos/Runtime/Tally.h"

#include <variant>

namespace kybos {

class Kernel;
namespace detail {
struct ProgramState;
} // namespace detail

/// An immutable set of kernels. Copies share it, and the code it has loaded.
class Program {
public:
  /// A kernel needs no code if a provider will supply it.
  explicit Program(Artifact artifact, Source source = {});
  /// Reads an artifact: native code, to be trusted like a shared library.
  static Program load(const std::string &path);

  const Artifact &artifact() const;
  const Source &source() const;
  /// Never reused in a process, so that a provider can key a cache on it.
  uint64_t id() const;

  /// ValueError, listing the kernels, if there is none of that name.
  Kernel kernel(std::string_view name) const;
  std::vector<Kernel> kernels() const;

  bool operator==(const Program &) const = default;

private:
  friend struct detail::Access;
  std::shared_ptr<detail::ProgramState> state;
};

/// The items [first, first + count).
struct Items {
  Items(int64_t count) : count(count) {}
  /// Empty if `end` is not above `begin`. ValueError if `begin` is negative.
  static Items range(int64_t begin, int64_t end);

  int64_t first = 0;
  int64_t count;
};

/// A scalar or an array, or else a tally or a bank. Those two are kept beside
/// the variant, so that a visitor needs only its two cases; it sees them as
/// `false`.
class Argument : public std::variant<Scalar, Array> {
public:
  using variant::variant;
  Argument(const variant &value) : variant(value) {}
  Argument(Tally tally) : variant(false), collector(std::move(tally)) {}
  Argument(Bank bank) : variant(false), collector(std::move(bank)) {}

  /// Null unless it is one.
  const Tally *tally() const { return std::get_if<Tally>(&collector); }
  const Bank *bank() const { return std::get_if<Bank>(&collector); }

private:
  std::variant<std::monostate, Tally, Bank> collector;
};
using Arguments = std::vector<Argument>;

struct LaunchOptions {
  /// A generator advances by 1 if the kernel takes an rng; a state advances
  /// nothing. Left out, it is the default generator.
  std::variant<std::monostate, Generator, GeneratorState> generator;
  Placement on;
  /// Takes all that the kernel prints, on the launching thread, in place of the
  /// standard output. A launch that prints waits until it is done.
  // NOLINTNEXTLINE(readability-redundant-member-init)
  std::function<void(std::string_view)> print{};
};

/// A call that the host can see is wrong throws, and advances no generator.
class Kernel {
public:
  const Program &program() const { return owner; }
  /// Its place in the artifact's kernels.
  size_t index() const { return position; }
  const Signature &signature() const;
  const std::string &name() const { return signature().name; }

  /// For a kernel without results, which writes arrays, tallies or banks.
  Event launch(Items items, Arguments arguments = {},
               const LaunchOptions &options = {}) const;
  /// One array for each result, of shape (count) or (count, length).
  std::vector<Array> map(Items items, Arguments arguments = {},
                         const LaunchOptions &options = {}) const;
  /// As `map`, into the caller's arrays. They have the types and shapes that it
  /// would give, are contiguous and on the launch's device, and overlap
  /// nothing.
  Event mapInto(std::vector<Array> results, Items items, Arguments arguments,
                const LaunchOptions &options) const;
  /// These wait. They give one entry for each scalar result and for each column
  /// of a row result, in order.
  std::vector<ExactSum> sum(Items items, Arguments arguments = {},
                            const LaunchOptions &options = {}) const;
  std::vector<Estimate> mean(Items items, Arguments arguments = {},
                             const LaunchOptions &options = {}) const;

  bool operator==(const Kernel &) const = default;

private:
  friend class Program;
  Kernel(Program program, size_t index)
      : owner(std::move(program)), position(index) {}

  Program owner;
  size_t position;
};

} // namespace kybos

#endif // KYBOS_RUNTIME_KERNEL_H
