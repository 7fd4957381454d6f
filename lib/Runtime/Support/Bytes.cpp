#include "Support/Bytes.h"

#include "Support/Text.h"
#include "kybos/Runtime/Sha256.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

bool Format::startsLike(std::span<const std::byte> bytes) const {
  return bytes.size() >= magic.size() &&
         std::ranges::equal(bytes.first(magic.size()),
                            std::as_bytes(std::span(magic)));
}

void ByteWriter::putBytes(std::span<const std::byte> bytes) {
  put<uint64_t>(bytes.size());
  body.insert(body.end(), bytes.begin(), bytes.end());
}

std::vector<std::byte> ByteWriter::seal(const Format &format) const {
  ByteWriter sealed;
  for (char letter : format.magic)
    sealed.put(letter);
  sealed.put(format.version);
  for (std::byte byte : sha256(body))
    sealed.put(byte);
  sealed.putBytes(body);
  return std::move(sealed.body);
}

ByteReader::ByteReader(const Format &format, std::span<const std::byte> bytes)
    : noun(format.noun), rest(bytes) {
  if (!format.startsLike(bytes))
    throw ValueError(concat("this is not a Kybos ", noun));
  take(format.magic.size());
  storedVersion = get<uint32_t>();
  if (storedVersion > format.version)
    throw ValueError(concat("the ", noun, " has version ", storedVersion,
                            ", newer than the version ", format.version,
                            " that this release of Kybos reads"));
  require(storedVersion != 0, "it has no version");
  std::span<const std::byte> checksum = take(sizeof(Digest));
  std::span<const std::byte> body = getBytes();
  finish();
  require(std::ranges::equal(checksum, sha256(body)),
          "its checksum does not match");
  rest = body;
}

std::string ByteReader::getString() {
  std::span<const std::byte> bytes = getBytes();
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

void ByteReader::require(bool condition, std::string_view problem) const {
  if (!condition)
    throw ValueError(concat("the ", noun, " is damaged: ", problem));
}

std::span<const std::byte> ByteReader::take(uint64_t count) {
  require(count <= rest.size(), "it is cut short");
  std::span<const std::byte> bytes = rest.first(count);
  rest = rest.subspan(count);
  return bytes;
}
