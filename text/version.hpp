#pragma once

namespace spatter {

/// Such as "0.2.0". A build from git adds its commit, as in "0.2.0+g8b885c2", and then ".dirty" if
/// a tracked file differs from that commit.
const char* version();

}  // namespace spatter
