// Ranks of one machine, with a socket pair between each two.

#include "Ranks/Transport.h"
#include "Support/Text.h"

#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace kybos;
using namespace kybos::detail;

namespace {

/// One parcel in each direction: its length, and then its bytes.
class Link {
public:
  Link(int peer, int socket, const Bytes &outgoing, Bytes &incoming)
      : peer(peer), socket(socket), outgoing(outgoing), incoming(incoming),
        outgoingLength(outgoing.size()) {}

  /// Moves what it can without blocking, and says what it would wait for.
  pollfd advance() {
    short events = (sendSome() ? 0 : POLLOUT) | (receiveSome() ? 0 : POLLIN);
    return {events ? socket : -1, events, 0};
  }

private:
  static constexpr size_t prefix = sizeof(uint64_t);

  bool sendSome() {
    while (sent < prefix + outgoing.size()) {
      auto rest =
          sent < prefix
              ? std::as_bytes(std::span(&outgoingLength, 1)).subspan(sent)
              : std::span(outgoing).subspan(sent - prefix);
      if (!count(sent, send(socket, rest.data(), rest.size(),
                            MSG_DONTWAIT | MSG_NOSIGNAL)))
        return false;
    }
    return true;
  }

  bool receiveSome() {
    while (received < prefix + incoming.size()) {
      auto rest = received < prefix
                      ? std::as_writable_bytes(std::span(&incomingLength, 1))
                            .subspan(received)
                      : std::span(incoming).subspan(received - prefix);
      if (!count(received,
                 recv(socket, rest.data(), rest.size(), MSG_DONTWAIT)))
        return false;
      if (received == prefix)
        incoming.resize(incomingLength);
    }
    return true;
  }

  /// False if the call would have blocked.
  bool count(size_t &total, ssize_t moved) const {
    if (moved > 0) {
      total += moved;
      return true;
    }
    if (moved == 0 || errno == EPIPE || errno == ECONNRESET)
      throw Departure{peer};
    if (errno != EAGAIN && errno != EINTR)
      throw FileError(concat("cannot reach rank ", peer), errno);
    return false;
  }

  int peer;
  int socket;
  const Bytes &outgoing;
  Bytes &incoming;
  uint64_t outgoingLength;
  uint64_t incomingLength = 0;
  size_t sent = 0;
  size_t received = 0;
};

class SocketTransport final : public Transport {
public:
  SocketTransport(int rank, std::vector<int> given)
      : rank(rank), sockets(std::move(given)) {
    for (int socket : sockets)
      if (fcntl(socket, F_SETFD, FD_CLOEXEC) != 0)
        throw FileError(concat("cannot use socket ", socket), errno);
  }

  ~SocketTransport() override {
    for (int socket : sockets)
      close(socket);
  }

  std::vector<Bytes> exchange(const Parcels &outgoing,
                              const std::function<void()> &check) override {
    std::vector<Bytes> incoming(outgoing.size());
    std::vector<Link> links;
    for (int socket : sockets) {
      int peer = links.size() + (std::ssize(links) >= rank);
      links.emplace_back(peer, socket, *outgoing[peer], incoming[peer]);
    }
    // Sending and receiving take turns, so that full buffers cannot deadlock.
    std::vector<pollfd> waits(links.size(), {.revents = POLLIN});
    while (true) {
      bool isDone = true;
      for (size_t i = 0; i < links.size(); ++i) {
        if (waits[i].revents)
          waits[i] = links[i].advance();
        isDone &= waits[i].events == 0;
      }
      if (isDone)
        return incoming;
      check();
      if (poll(waits.data(), waits.size(), transportPollPeriod.count()) < 0 &&
          errno != EINTR)
        throw FileError("cannot wait for the other ranks", errno);
    }
  }

  void abandon() noexcept override {
    // Closing would not do: a forked child may hold the sockets too.
    for (int socket : sockets)
      shutdown(socket, SHUT_RDWR);
  }

private:
  int rank;
  std::vector<int> sockets;
};

} // namespace

std::unique_ptr<Transport>
detail::makeSocketTransport(int rank, std::vector<int> sockets) {
  return std::make_unique<SocketTransport>(rank, std::move(sockets));
}
