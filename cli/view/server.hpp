// The loopback server of `strew view`.
#pragma once

#include "strew/commands.hpp"

namespace strew::cli {

/// A command::Serve. It carries requests and answers, and decides nothing about them.
command::Server serve(int port, command::Answer answer);

}  // namespace strew::cli
