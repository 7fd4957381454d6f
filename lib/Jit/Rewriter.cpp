#include "kybos/Jit/Rewriter.h"

#include "kybos/Process/Fork.h"

using namespace kybos;

static Offer ask(Rewriter &rewriter, const LaunchRequest &request) {
  if (request.kernel.program().source().text.empty())
    return Decline{"the program has no source to rewrite"};
  std::variant<Decline, std::string> answer = rewriter.rewrite(request);
  if (const auto *decline = std::get_if<Decline>(&answer))
    return *decline;
  return detail::compileRewritten(std::get<std::string>(std::move(answer)),
                                  request.kernel.name(), request.queue,
                                  request.kernel.signature().engine);
}

Offer Rewriter::offer(const LaunchRequest &request) {
  Key key{request.kernel.program().id(), request.kernel.name(),
          request.kernel.signature().engine, request.queue.targets()};
  {
    // So that no child of a fork finds the mutex held.
    detail::ForkDelay delay;
    std::lock_guard lock(mutex);
    if (auto known = answers.find(key); known != answers.end())
      return known->second;
  }
  Offer answer = ask(*this, request);
  detail::ForkDelay delay;
  std::lock_guard lock(mutex);
  return answers.try_emplace(std::move(key), std::move(answer)).first->second;
}
