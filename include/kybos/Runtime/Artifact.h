// What the compiler produces, and its stored form.

#ifndef KYBOS_RUNTIME_ARTIFACT_H
#define KYBOS_RUNTIME_ARTIFACT_H

#include "kybos/Runtime/Signature.h"

#include <span>

namespace kybos {

struct SourceLocation {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const SourceLocation &) const = default;
};

/// Artifacts store these numbers.
enum class FailureKind : uint8_t { Assertion, Index, Division, Value };

/// A place where compiled code can fail.
struct FailureSite {
  SourceLocation location;
  FailureKind kind = FailureKind::Assertion;
  /// Each `{}` stands for the next detail; `{{` and `}}` are braces.
  std::string message;

  bool operator==(const FailureSite &) const = default;
};

/// One function, compiled for one target.
struct Code {
  /// For example "x86_64-avx2", or "x86_64-host" for a host program.
  std::string target;
  std::vector<std::byte> image;
  /// Where a native image starts to execute.
  uint64_t entryOffset = 0;
  std::vector<FailureSite> sites;
  /// If not, an item is over in a moment, whatever the arguments.
  bool hasLoops = true;
  /// Constants that the image reads from memory: see abi::TablesArgument.
  // The braces spare a warning where a list of initializers ends before this.
  // NOLINTBEGIN(readability-redundant-member-init)
  std::vector<uint32_t> tables{};
  /// Where a native image holds its `.eh_frame` section, for debuggers.
  std::optional<uint64_t> unwindOffset{};
  /// What the code was compiled for, if that is known. An artifact stores it
  /// once for each function, so it is left out of comparisons.
  std::optional<Signature> signature{};
  // NOLINTEND(readability-redundant-member-init)

  bool operator==(const Code &other) const {
    return target == other.target && image == other.image &&
           entryOffset == other.entryOffset && sites == other.sites &&
           hasLoops == other.hasLoops && tables == other.tables &&
           unwindOffset == other.unwindOffset;
  }
};

struct CompiledFunction {
  Signature signature;
  std::vector<Code> codes;

  bool operator==(const CompiledFunction &) const = default;
};

struct Artifact {
  std::vector<CompiledFunction> kernels;
  /// The host program `@main`, if there is one.
  std::optional<CompiledFunction> main;

  bool operator==(const Artifact &) const = default;
};

/// Whether `bytes` start as a stored artifact does, damaged or not.
bool looksLikeArtifact(std::span<const std::byte> bytes);

std::vector<std::byte> serialize(const Artifact &artifact);

/// Throws ArtifactError, naming `origin`, if the bytes are cut short, altered
/// or of a newer format. An older format is brought up to date.
Artifact parseArtifact(std::span<const std::byte> bytes,
                       std::string_view origin);

} // namespace kybos

#endif // KYBOS_RUNTIME_ARTIFACT_H
