#include "capture/stream.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <utility>

namespace flawline::capture {
namespace {

constexpr size_t kMaxQueuedShots = 32;
constexpr size_t kMaxQueuedBytes = 32 << 20;

}  // namespace

Stream::Stream() : stop_(eventfd(0, EFD_CLOEXEC)) {
  if (stop_.fd() < 0) throw SystemFault("create an event");
}

Stream::~Stream() {
  Stop();
  if (thread_.joinable()) thread_.join();
}

void Stream::Start(Opener open, std::function<void()> wake) {
  thread_ = std::thread(&Stream::Run, this, std::move(open), std::move(wake));
}

Stream::Update Stream::Take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(update_, {});
}

void Stream::Stop() { eventfd_write(stop_.fd(), 1); }

void Stream::Run(const Opener& open, const std::function<void()>& wake) {
  pthread_setname_np(pthread_self(), "capture");
  std::optional<Fault> fault;
  try {
    const std::unique_ptr<Feed> feed = open();
    {
      const std::lock_guard lock(mutex_);
      update_.settings = feed->settings();
    }
    wake();
    while (auto shot = feed->Next(stop_)) {
      if (Push(std::move(*shot))) wake();
    }
  } catch (const Fault& caught) {
    fault = caught;
  } catch (const std::exception& error) {
    fault.emplace("no_camera", std::string("could not be read: ") + error.what());
  }
  // Waking under the lock: whoever takes the end may then discard what `wake` refers to.
  const std::lock_guard lock(mutex_);
  update_.ended = true;
  update_.fault = fault;
  wake();
}

bool Stream::Push(Shot shot) {
  const size_t fitting = kMaxQueuedBytes / std::max<size_t>(shot.picture.bytes.size() + shot.jpeg.size(), 1);
  const size_t capacity = std::clamp<size_t>(fitting, 2, kMaxQueuedShots);
  const std::lock_guard lock(mutex_);
  const bool was_empty = update_.shots.empty();
  while (update_.shots.size() >= capacity) update_.shots.pop_front();
  update_.shots.push_back(std::move(shot));
  return was_empty;
}

}  // namespace flawline::capture
