#pragma once

#include <string>
#include <vector>

namespace spatter {

/// The MPI ranks of this run. Without a launcher there is one, and MPI is never started.
/// Every rank must make the same calls of wait_for_all() and gather(), in the same order.
class Ranks {
 public:
  /// Throws std::runtime_error if a launcher started several ranks that cannot reach each other.
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  /// Whether a launcher started this process, even as the only rank.
  static bool under_launcher();

  int size() const { return static_cast<int>(hosts_.size()); }
  int rank() const { return rank_; }
  bool is_root() const { return rank_ == 0; }
  const std::vector<std::string>& hosts() const { return hosts_; }
  /// The ranks on this node, in order, this one among them.
  const std::vector<int>& neighbours() const { return neighbours_; }
  int rank_on_node() const;
  /// The MPI library; empty without a launcher.
  const std::string& library() const { return library_; }

  void wait_for_all() const;
  /// Every rank's value, on every rank.
  std::vector<double> gather(double value) const;
  std::vector<std::string> gather(const std::string& text) const;

  /// Ends every rank, for an error that the others cannot know of. Returns if there are none.
  void abort_others(int exit_code) const;

 private:
  [[maybe_unused]] bool started_ = false;
  int rank_ = 0;
  std::vector<std::string> hosts_;
  std::vector<int> neighbours_ = {0};
  std::string library_;
};

}  // namespace spatter
