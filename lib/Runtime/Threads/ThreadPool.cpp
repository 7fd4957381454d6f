#include "Threads/ThreadPool.h"

#include "Threads/Locks.h"

#include <atomic>
#include <condition_variable>
#include <deque>

using namespace kybos::detail;

namespace {

using Lock = std::unique_lock<std::mutex>;

constexpr std::chrono::seconds idleLifetime(5);

/// The helpers of one `runWithHelpers`.
struct Team {
  std::atomic<unsigned> running{0};
};

struct Job {
  std::function<void()> run;
  Team *team = nullptr;
};

/// Guarded by poolMutex. There is an idle thread for each job in the list.
class Pool {
public:
  bool post(Job job) {
    if (jobs.size() >= idle && !startThread())
      return false;
    jobs.push_back(std::move(job));
    jobCount = jobs.size();
    if (jobs.size() > idle - sleeping)
      jobPosted.notify_one();
    return true;
  }

  void disband(Lock &lock, Team &team) {
    std::erase_if(jobs, [&](const Job &job) { return job.team == &team; });
    jobCount = jobs.size();
    auto isOver = [&] { return team.running == 0; };
    lock.unlock();
    if (spinUntil(isOver))
      return;
    lock.lock();
    helperLeft.wait(lock, isOver);
  }

private:
  bool startThread() {
    try {
      std::thread([this] { work(); }).detach();
    } catch (const std::system_error &) {
      return false;
    }
    ++idle;
    return true;
  }

  void work() {
    Lock lock(poolMutex());
    while (awaitJob(lock))
      runJob(lock);
    --idle;
  }

  bool awaitJob(Lock &lock) {
    // A job that was revoked before this thread got to it shows that more are
    // coming, so only a quiet spell ends the spinning.
    while (jobs.empty()) {
      lock.unlock();
      bool sawJob = spinUntil([&] { return jobCount != 0; });
      lock.lock();
      if (sawJob || !jobs.empty())
        continue;
      ++sleeping;
      std::cv_status status = jobPosted.wait_for(lock, idleLifetime);
      --sleeping;
      if (status == std::cv_status::timeout)
        return !jobs.empty();
    }
    return true;
  }

  void runJob(Lock &lock) {
    Job job = std::move(jobs.front());
    jobs.pop_front();
    jobCount = jobs.size();
    --idle;
    if (job.team)
      ++job.team->running;
    lock.unlock();
    job.run();
    job.run = nullptr;
    lock.lock();
    ++idle;
    if (job.team && --job.team->running == 0)
      helperLeft.notify_all();
  }

  std::deque<Job> jobs;
  std::atomic<size_t> jobCount{0};
  size_t idle = 0;
  size_t sleeping = 0;
  std::condition_variable jobPosted;
  std::condition_variable helperLeft;
};

constinit PerProcess<Pool> pool;

} // namespace

bool kybos::detail::runInBackground(std::function<void()> job) {
  Lock lock(poolMutex());
  return pool.get().post({std::move(job)});
}

void kybos::detail::runWithHelpers(unsigned helpers,
                                   const std::function<void()> &body) {
  if (helpers == 0)
    return body();
  Team team;
  Lock lock(poolMutex());
  while (helpers > 0 && pool.get().post({std::cref(body), &team}))
    --helpers;
  lock.unlock();
  body();
  lock.lock();
  pool.get().disband(lock, team);
}
