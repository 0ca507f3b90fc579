// Preloaded into the CLI, it counts calls of one kind and makes one of them go wrong.
//
//   STREW_TRIP=full  STREW_TRIP_AT=N   The Nth write to a file, and all later ones, find no space.
//   STREW_TRIP=kill  STREW_TRIP_AT=N   SIGKILL comes before the Nth change to a folder.
//   STREW_TRIP=stop  STREW_TRIP_AT=N   SIGINT comes before the Nth file is opened.
//
// With N at 0 nothing goes wrong, and the last line on stderr is "calls: COUNT".

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static atomic_long calls;

static long chosen_call(void) { return atol(getenv("STREW_TRIP_AT")); }

// 0 before the chosen call or for another kind, 1 at it, and more after it.
static long tripped(const char* kind) {
  const char* wanted = getenv("STREW_TRIP");
  if (wanted == NULL || strcmp(wanted, kind) != 0) {
    return 0;
  }
  const long call = ++calls;
  return chosen_call() > 0 && call >= chosen_call() ? call - chosen_call() + 1 : 0;
}

__attribute__((destructor)) static void print_count(void) {
  if (chosen_call() == 0) {
    fprintf(stderr, "calls: %ld\n", (long)calls);
  }
}

static void before_change(void) {
  if (tripped("kill")) {
    raise(SIGKILL);
  }
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  if (count > 0 && tripped("full")) {
    errno = ENOSPC;
    return -1;
  }
  return REAL(pwrite)(file, bytes, count, offset);
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const unsigned mode = va_arg(rest, unsigned);
  va_end(rest);
  if (tripped("stop") == 1) {
    raise(SIGINT);
  }
  return REAL(open)(path, flags, mode);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  before_change();
  return REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) {
  before_change();
  return REAL(rename)(from, to);
}

int remove(const char* path) {
  before_change();
  return REAL(remove)(path);
}
