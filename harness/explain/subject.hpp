#pragma once

#include "harness/cases/request.hpp"
#include "harness/measure/devices.hpp"
#include "harness/measure/library_flags.hpp"
#include "harness/measure/planning.hpp"
#include "patterns/reorder/reorder.hpp"

// What --explain is asked about: the rows "as given".
namespace spatter::explain {

/// Asks for what a user's own code would be, where no flag says otherwise: the plain loop, on base
/// pages, unpadded. Throws InputError if the flags cannot go with --explain.
void ask_as_given(Request& request, const LibraryFlags& flags);

/// Drops the cases that have no indices, and gives the others one workset. Adds that can meet get
/// one thread, unless the user said how threads share them. A program's loop gets the pages that
/// the system gives a program, and if it was timed, the threads. Throws InputError.
void keep_explainable(const Request& request, const Host& host, std::vector<Case>& cases);

/// Drops a GPU's cases of the loops that were timed on a CPU, where the host has them too.
void keep_timed_loops_on_the_host(std::vector<Case>& cases, OpenDevices& devices);

/// Drops the cases of a second backend on the host's CPUs. Returns a note for each such backend.
std::vector<std::string> keep_one_backend_for_the_host(std::vector<Case>& cases,
                                                       OpenDevices& devices);

/// The defaults, for a case that is no deck's entry.
const Origin& origin_of(const Case& c);

/// Whether each address waits for the load before it, so that none is known in advance.
bool is_chain(const Case& c);

/// The accesses of a case, and which of them belong together.
struct Accesses {
  /// `pattern` is the case's, or what it became to fit the memory.
  Accesses(const Case& c, Pattern its_pattern);

  Reordered sorted() const;
  /// By reverse Cuthill-McKee for a mesh, and otherwise by first use.
  Reordered renumbered() const;

  Pattern pattern;
  Rows rows;
  /// Of a traced loop that sums its list into a few results. `rows` are then flat.
  std::optional<Rows> long_sums;
  IndexList row_numbers;  ///< of rows that may differ in length, among the empty ones too
  bool is_mesh = false;   ///< the rows are the file's own, and not just bags
  bool is_graph = false;  ///< a mesh of edges, whose ends are in two lists

 private:
  void take_rows_from_offsets();
};

/// A row as given, on its device.
struct Subject {
  const Case& given;
  const Device& device;
  Plan plan;
  Accesses accesses{given, plan.accesses};

  const Pattern& pattern() const { return accesses.pattern; }
  Index workers() const { return plan.job.hardware.workers; }
};

}  // namespace spatter::explain
