// Ranks whose bytes another library carries.

#include "Ranks/Group.h"
#include "Support/Text.h"

using namespace kybos;
using namespace kybos::detail;

namespace {

class Relay final : public Transport {
public:
  explicit Relay(World::Exchange carry) : carry(std::move(carry)) {}

  std::vector<Bytes> exchange(const Parcels &outgoing,
                              const std::function<void()> &poll) override {
    std::vector<std::span<const std::byte>> views;
    for (const auto &parcel : outgoing)
      views.emplace_back(*parcel);
    std::vector<Bytes> incoming = carry(views, poll);
    if (incoming.size() != outgoing.size())
      throw CollectiveError(concat("an exchange among ", outgoing.size(),
                                   " ranks gave ", incoming.size(), " parts"));
    return incoming;
  }

  /// The other library's launcher ends the job when this process exits.
  void abandon() noexcept override {}

private:
  World::Exchange carry;
};

} // namespace

std::unique_ptr<Transport> detail::makeRelay(World::Exchange carry) {
  return std::make_unique<Relay>(std::move(carry));
}
