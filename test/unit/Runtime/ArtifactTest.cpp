#include "Runtime/Fakes.h"
#include "kybos/Runtime/DeviceAbi.h"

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
            {{{"walk.py", 2, 3}, FailureKind::Division, "by {}"}},
            false,
            {0x3F800000, 5}};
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
  bytes[8] = std::byte{3};
  EXPECT_ERROR(parseArtifact(bytes, "a"), ArtifactError,
               "a: the artifact has version 3, newer");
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

static std::string littleEndian(uint64_t number, size_t size) {
  std::string bytes;
  for (size_t i = 0; i < size; ++i)
    bytes += static_cast<char>(number >> 8 * i);
  return bytes;
}

static std::string count(uint64_t number) { return littleEndian(number, 8); }
static std::string listed(const std::string &bytes) {
  return count(bytes.size()) + bytes;
}

/// Parses one kernel with one code, written as docs/artifacts.md says. The
/// sections are those of the code, then those of the function.
static Code parseWritten(uint32_t version, const std::string &image,
                         const std::string &sections) {
  std::string signature =
      listed("k") + littleEndian(0, 2) + count(0) + count(0);
  std::string code = listed("vulkan-spirv") + listed(image) + count(0) +
                     count(0) + littleEndian(1, 1);
  std::string body =
      count(1) + signature + count(1) + code + sections + littleEndian(0, 1);
  std::string file = "\x89KYBOS\r\n" + littleEndian(version, 4);
  for (std::byte byte : Sha256().update(body).digest())
    file += static_cast<char>(byte);
  file += listed(body);
  Artifact artifact = parseArtifact(std::as_bytes(std::span(file)), "a");
  return artifact.kernels.at(0).codes.at(0);
}

/// A SPIR-V module that holds one OpString.
static std::string moduleWith(std::string text) {
  text.resize(text.size() / 4 * 4 + 4);
  return littleEndian(0x07230203, 4) + std::string(16, 0) + littleEndian(7, 2) +
         littleEndian(2 + text.size() / 4, 2) + littleEndian(1, 4) + text;
}

TEST(Artifact, ReadsTheSectionsThatItKnowsAndNamesAnyOther) {
  std::string tables = listed("tables") + count(1) + littleEndian(9, 4);
  std::string none = count(0), other = count(1) + listed("colour");
  EXPECT_THAT(parseWritten(2, "", none + none).tables, testing::IsEmpty());
  EXPECT_THAT(parseWritten(2, "", count(1) + tables + none).tables,
              testing::ElementsAre(9));
  for (const std::string &sections : {other + none, none + other})
    EXPECT_ERROR(parseWritten(2, "", sections), ArtifactError,
                 "a section `colour`, which this release of Kybos does not");
  EXPECT_ERROR(parseWritten(2, "", count(2) + tables + tables + none),
               ArtifactError, "a section is there twice");
  std::string unwind = listed("unwind") + littleEndian(1, 1) + count(0);
  EXPECT_NO_THROW(parseWritten(2, "", count(2) + tables + unwind + none));
  EXPECT_ERROR(parseWritten(2, "", count(2) + unwind + tables + none),
               ArtifactError, "its sections are out of order");
  EXPECT_ERROR(parseWritten(2, "", count(1) + listed("tables") + none + none),
               ArtifactError, "a section is empty");
  EXPECT_ERROR(parseWritten(2, "", count(1) + listed("\xFF") + none),
               ArtifactError, "a section's name is not text");
}

TEST(Artifact, OfVersion1GivesTheTablesInItsImages) {
  std::vector<uint32_t> words{0x3F800000, 0xDEADBEEF};
  Code code = parseWritten(1, moduleWith("3f800000deadbeef"), "");
  EXPECT_EQ(code.tables, words);
  EXPECT_EQ(kybos::abi::spirvTables({code.target, code.image}), words);
  // Only a driver for that target refuses an image.
  EXPECT_THROW(kybos::abi::spirvTables(parseWritten(1, "no module", "")),
               ArtifactError);
  EXPECT_NO_THROW(parseWritten(1, "no module", ""));
  EXPECT_ERROR(parseWritten(0, "", ""), ArtifactError, "it has no version");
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
