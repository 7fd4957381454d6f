#include "Drivers/Common/StagedStream.h"

#include <algorithm>
#include <cstring>

using namespace kybos::detail;

void StagedStream::write(GpuBuffer &buffer, size_t offset,
                         std::span<const std::byte> bytes) {
  for (size_t done = 0; done < bytes.size();) {
    auto [place, count] = reserve(bytes.size() - done);
    std::memcpy(staging() + place, &bytes[done], count);
    upload(buffer, offset + done, place, count);
    done += count;
  }
}

void StagedStream::read(GpuBuffer &buffer, size_t offset,
                        std::span<std::byte> bytes) {
  for (size_t done = 0; done < bytes.size();) {
    auto [place, count] = reserve(bytes.size() - done);
    download(place, buffer, offset + done, count);
    halves[current].reads.emplace_back(place, bytes.subspan(done, count));
    done += count;
  }
}

void StagedStream::finish() {
  changeHalves();
  // Short uses all take the same half, which stays in the host's cache.
  current = 1 - current;
  empty(current);
}

std::pair<size_t, size_t> StagedStream::reserve(size_t wanted) {
  if (halves[current].used == halfBytes)
    changeHalves();
  size_t &used = halves[current].used;
  size_t place = current * halfBytes + used;
  size_t count = std::min(wanted, halfBytes - used);
  used += count;
  return {place, count};
}

void StagedStream::changeHalves() {
  start();
  halves[current].isStarted = true;
  current = 1 - current;
  empty(current);
}

void StagedStream::empty(unsigned number) {
  Half &half = halves[number];
  if (!half.isStarted)
    return;
  await(number);
  for (auto [place, bytes] : half.reads)
    std::memcpy(bytes.data(), staging() + place, bytes.size());
  half.reads.clear();
  half.used = 0;
  half.isStarted = false;
}
