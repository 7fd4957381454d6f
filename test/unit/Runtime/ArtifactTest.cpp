#include "Runtime/Fakes.h"

#include <filesystem>

using namespace kybos;
using namespace kybos::test;

static Artifact sample() {
  Signature signature{
      "walk",
      Precision::Fast,
      true,
      {{"prices", DType::F64, true, {dynamicExtent, 3}, true, 7}},
      {{DType::U8, 4}, {DType::F32}}};
  Code code{"x86_64-avx2",
            {std::byte{1}, std::byte{2}},
            1,
            {{{"walk.py", 2, 3}, FailureKind::Division, "by {}"}}};
  return {{{signature, {code}}}, CompiledFunction{{"main"}, {code}}};
}

TEST(Sha256, MatchesTheStandardsExamples) {
  EXPECT_EQ(toHex(Sha256().update("abc").digest()),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(toHex(Sha256()
                      .update("abcdbcdecdefdefgefghfghighij")
                      .update("hijkijkljklmklmnlmnomnopnopq")
                      .digest()),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST(Artifact, RoundTripsAndRefusesEveryCutOrFlip) {
  std::vector<std::byte> bytes = serialize(sample());
  EXPECT_TRUE(looksLikeArtifact(bytes));
  EXPECT_EQ(parseArtifact(bytes, "a"), sample());
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_THROW(parseArtifact(std::span(bytes).first(i), "a"), ArtifactError);
    std::vector<std::byte> altered = bytes;
    altered[i] ^= std::byte{1};
    EXPECT_THROW(parseArtifact(altered, "a"), ArtifactError) << i;
  }
  bytes[8] = std::byte{2};
  EXPECT_ERROR(parseArtifact(bytes, "a"), ArtifactError,
               "a: the artifact has version 2, newer");
}

TEST(Artifact, ParsesSafelyBehindARightChecksum) {
  constexpr size_t checksumAt = 12, bodyAt = 52;
  for (size_t i = bodyAt; i < serialize(sample()).size(); ++i) {
    std::vector<std::byte> bytes = serialize(sample());
    bytes[i] ^= std::byte{0xFF};
    std::ranges::copy(sha256(std::span(bytes).subspan(bodyAt)),
                      bytes.begin() + checksumAt);
    try {
      EXPECT_EQ(serialize(parseArtifact(bytes, "a")), bytes);
    } catch (const ArtifactError &error) {
      EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("checksum")));
    }
  }
}

TEST(Files, ProgramsLoadAndFailuresQuoteTheirLine) {
  std::string path = testing::TempDir() + "kybos " + std::to_string(getpid());
  writeFileAtomically(path, serialize(sample()));
  EXPECT_EQ(Program::load(path).artifact(), sample());
  EXPECT_ERROR(Program::load(path).kernel("run"), ValueError, "it has walk");

  std::string_view source = "first\r\n  é = a[9]\r\n";
  writeFileAtomically(path, std::as_bytes(std::span(source)));
  EXPECT_EQ(formatFailure({{path, 2, 8}, FailureKind::Index, "{{{}}} of {}"},
                          std::array<int64_t, 2>{9, -1}, 3),
            path + ":2:8: {9} of -1, in item 3\n    é = a[9]\n        ^");
  std::filesystem::remove(path);
  EXPECT_ERROR(Program::load(path), FileError, "No such file");
  EXPECT_ERROR(writeFileAtomically(path + "/x", {}), FileError, "cannot write");
}
