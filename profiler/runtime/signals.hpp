#pragma once

// Lets a program that is being ended by a signal save its work first.

#include <functional>

namespace spatter::runtime {

/// Catches the signals that would end the process and that it does not handle itself. On one,
/// `save` is called on a thread of its own, and the signal then takes its course.
void save_on_signals(std::function<void()> save);

/// The signal that has come, or 0.
int pending_signal();

/// Whether that signal has stopped a thread for good, wherever it was.
bool has_crashed();

/// Ends the process as that signal would have.
[[noreturn]] void die_of_signal();

}  // namespace spatter::runtime
