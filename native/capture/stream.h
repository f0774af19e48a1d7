#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "capture/feed.h"

namespace flawline::capture {

// Runs one Feed on its own thread, from opening it until it fails or is stopped.
class Stream {
 public:
  using Opener = std::function<std::unique_ptr<Feed>()>;

  struct Update {
    // Once, when the feed has been opened.
    std::optional<Settings> settings;
    // Oldest first. A reader that falls behind loses the oldest, and sees a gap in `ordinal`.
    std::deque<Shot> shots;
    // The feed is closed, and nothing follows.
    bool ended = false;
    // Why, unless it was stopped.
    std::optional<Fault> fault;
  };

  Stream();
  ~Stream();

  // The thread calls `wake` when there is update, and not again for more shots until they have been taken.
  void Start(Opener open, std::function<void()> wake);
  Update Take();
  // Returns at once; the end comes as update.
  void Stop();

 private:
  void Run(const Opener& open, const std::function<void()>& wake);
  // Says whether the queue was empty.
  bool Push(Shot shot);

  Descriptor stop_;
  std::mutex mutex_;
  Update update_;
  std::thread thread_;
};

}  // namespace flawline::capture
