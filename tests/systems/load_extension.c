/* For Windows. `load_extension DLL ENTRY` loads a GDExtension, with the libraries beside it, and
   prints what its entry point says to an engine that has no functions, and to one that has all. */
#include <stdio.h>
#include <windows.h>

typedef void* (*Find)(const char* name);
typedef unsigned char (*Entry)(Find find, void* library, void* initialization);

static void* find_none(const char* name) {
  (void)name;
  return NULL;
}

static void* find_any(const char* name) { return (void*)name; }

int main(int argc, char** argv) {
  char path[MAX_PATH];
  if (argc != 3 || !GetFullPathNameA(argv[1], sizeof path, path, NULL)) {
    return 2;
  }
  HMODULE library = LoadLibraryExA(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  const Entry entry = library ? (Entry)(void (*)(void))GetProcAddress(library, argv[2]) : NULL;
  if (!entry) {
    printf("error %lu\n", GetLastError());
    return 1;
  }
  void* initialization[8];
  printf("%d %d\n", entry(find_none, NULL, initialization), entry(find_any, NULL, initialization));
  return 0;
}
