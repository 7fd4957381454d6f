#include "Fuzzing.h"
#include "kybos/Runtime/Kernel.h"

using namespace kybos;
using namespace kybos::test;

static std::optional<Artifact> parse(const Bytes &bytes) {
  std::optional<Artifact> artifact =
      unlessRefused<ArtifactError>([&] { return parseArtifact(bytes, "a"); });
  if (!artifact)
    return artifact;
  // An artifact has only one stored form in the current version, and that form
  // loses nothing of an older one.
  Bytes current = serialize(*artifact);
  REQUIRE(current == bytes || (bytes[versionAt] < current[versionAt] &&
                               parseArtifact(current, "a") == *artifact));
  return artifact;
}

static void describeFailures(const Code &code) {
  for (FailureSite site : code.sites) {
    // The message would quote whichever file this names.
    site.location.file.clear();
    REQUIRE(formatFailure(site, std::array<int64_t, 2>{INT64_MIN, 1}, 7)
                .ends_with(", in item 7"));
  }
}

void test::fuzz(const Bytes &input) {
  Bytes sealed = input;
  reseal(sealed);
  REQUIRE(sealed == input || !parse(input));
  std::optional<Artifact> artifact = parse(sealed);
  if (!artifact)
    return;
  for (const CompiledFunction &kernel : artifact->kernels)
    std::ranges::for_each(kernel.codes, describeFailures);
  if (auto program =
          unlessRefused<ArtifactError>([&] { return Program(*artifact); }))
    for (const Kernel &kernel : program->kernels())
      REQUIRE(program->kernel(kernel.name()) == kernel);
}
