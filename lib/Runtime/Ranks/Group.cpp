#include "Ranks/Group.h"

#include "Queues/Scheduler.h"
#include "Support/Text.h"

#include <algorithm>
#include <cstring>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// Follows the contents and the title, so that neither end copies the contents.
struct Trailer {
  uint32_t titleLength;
  uint32_t kind;
};

std::shared_ptr<const Bytes> pack(uint32_t kind, std::string_view title,
                                  Bytes contents) {
  Trailer trailer{static_cast<uint32_t>(title.size()), kind};
  size_t length = contents.size();
  contents.resize(length + title.size() + sizeof(trailer));
  std::memcpy(&contents[length], title.data(), title.size());
  std::memcpy(&contents[length + title.size()], &trailer, sizeof(trailer));
  return std::make_shared<const Bytes>(std::move(contents));
}

void takeLast(Bytes &parcel, void *destination, size_t count) {
  if (count > parcel.size())
    throw CollectiveError("a message from another rank is cut short");
  std::memcpy(destination, parcel.data() + parcel.size() - count, count);
  parcel.resize(parcel.size() - count);
}

/// Calls this thread's WaitObserver, as often as a wait for a queue does.
std::function<void()> makePoll() {
  using Clock = std::chrono::steady_clock;
  return [observer = currentPoll(), last = Clock::now()]() mutable {
    if (!observer || Clock::now() - last < transportPollPeriod)
      return;
    (*observer)({});
    last = Clock::now();
  };
}

/// Whether this thread has the flag to itself.
class Turn {
public:
  explicit Turn(std::atomic<bool> &isBusy) : isBusy(isBusy) {
    if (isBusy.exchange(true))
      throw CollectiveError("another thread of this rank is in a collective; "
                            "make them from one thread at a time");
  }
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn() { isBusy = false; }

private:
  std::atomic<bool> &isBusy;
};

} // namespace

CollectiveError Group::absenceOf(int absent, std::string_view title) const {
  return CollectiveError(concat("rank ", absent, " ended while rank ", rank,
                                " was waiting for it in ", title),
                         absent);
}

std::vector<Bytes> Group::transfer(const Parcels &parcels,
                                   std::string_view title) {
  for (int peer = 0; peer < size; ++peer)
    bytesSent += peer == rank ? 0 : sizeof(uint64_t) + parcels[peer]->size();
  try {
    return transport->exchange(parcels, makePoll());
  } catch (const Departure &departure) {
    end = absenceOf(departure.rank, title);
    transport->abandon();
    throw CollectiveError(*end);
  } catch (...) {
    end = CollectiveError(concat("rank ", rank, " was interrupted in ", title,
                                 ", so the ranks can no longer talk"));
    transport->abandon();
    throw;
  }
}

std::vector<Group::Message> Group::exchange(Kind kind, Offering offering) {
  std::vector<Bytes> &contents = offering.contents;
  if (size == 1)
    return {{kind, offering.title, std::move(contents.front())}};
  if (!transport || epoch != processEpoch())
    throw CollectiveError(concat("this process was forked from rank ", rank,
                                 ", and only the rank itself can take part in ",
                                 offering.title));
  Turn turn(isBusy);
  if (end)
    throw CollectiveError(*end);

  Parcels parcels;
  for (Bytes &part : contents)
    parcels.push_back(
        pack(static_cast<uint32_t>(kind), offering.title, std::move(part)));
  parcels.resize(size, parcels.front());
  std::vector<Bytes> received = transfer(parcels, offering.title);
  received[rank] = *parcels[rank];

  std::vector<Message> messages;
  for (Bytes &parcel : received) {
    Trailer trailer{};
    takeLast(parcel, &trailer, sizeof(trailer));
    std::string title(trailer.titleLength, '\0');
    takeLast(parcel, title.data(), title.size());
    messages.push_back(
        {static_cast<Kind>(trailer.kind), std::move(title), std::move(parcel)});
  }
  // All ranks see this in the same round, and none starts another.
  if (auto exit = std::ranges::find(messages, Kind::Exit, &Message::kind);
      exit != messages.end()) {
    end = absenceOf(exit - messages.begin(), offering.title);
    throw CollectiveError(*end);
  }
  return messages;
}

void Group::checkInStep(const std::vector<Message> &messages) const {
  const std::string &own = messages[rank].title;
  for (int peer = 0; peer < size; ++peer) {
    if (messages[peer].kind == Kind::Finish)
      throw absenceOf(peer, own);
    if (messages[peer].kind == Kind::Refusal)
      throw CollectiveError(concat("rank ", peer, " failed while rank ", rank,
                                   " was in ", own, ": ",
                                   messages[peer].title));
  }
  for (int peer = 1; peer < size; ++peer)
    if (messages[peer].title != messages[0].title)
      throw CollectiveError(
          concat("the ranks are in different collectives: rank 0 is in ",
                 messages[0].title, ", but rank ", peer, " is in ",
                 messages[peer].title));
}

std::vector<Bytes> Group::round(const std::function<Offering()> &prepare) {
  Offering offering;
  try {
    offering = prepare();
  } catch (const std::exception &error) {
    refuse(error.what());
    throw;
  }
  std::vector<Message> messages =
      exchange(Kind::Collective, std::move(offering));
  checkInStep(messages);
  std::vector<Bytes> contents;
  for (Message &message : messages)
    contents.push_back(std::move(message.contents));
  return contents;
}

std::vector<Bytes> Group::gather(std::string title, Bytes contents) {
  return round([&] {
    Offering offering{std::move(title)};
    offering.contents.front() = std::move(contents);
    return offering;
  });
}

void Group::refuse(std::string_view reason) {
  try {
    exchange(Kind::Refusal, {std::string(reason)});
  } catch (const CollectiveError &) {
    // The caller's own error says more, and the next round finds this again.
    return;
  }
}

std::vector<Bytes> Group::finish(const Bytes &report) {
  while (true) {
    std::vector<Bytes> reports;
    for (Message &message :
         exchange(Kind::Finish, {"the end of their task", {report}}))
      if (message.kind == Kind::Finish)
        reports.push_back(std::move(message.contents));
    if (std::ssize(reports) == size)
      return reports;
  }
}

void Group::announceExit() {
  try {
    exchange(Kind::Exit, {"its exit"});
  } catch (const CollectiveError &error) {
    if (!error.absentRank())
      throw;
  }
}

void Group::abandon() {
  if (transport && epoch == processEpoch())
    transport->abandon();
}
