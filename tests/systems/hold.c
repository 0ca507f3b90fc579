/* For Windows. `hold FILE shared|alone` keeps a file open until its input ends: as Strew's readers
   do, or as a spreadsheet does. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int argc, char** argv) {
  if (argc != 3) {
    return 2;
  }
  const DWORD others = strcmp(argv[2], "shared") == 0 ? FILE_SHARE_WRITE | FILE_SHARE_DELETE : 0;
  HANDLE file =
      CreateFileA(argv[1], GENERIC_READ, FILE_SHARE_READ | others, NULL, OPEN_EXISTING, 0, NULL);
  if (file == INVALID_HANDLE_VALUE) {
    return 1;
  }
  puts("held");
  fflush(stdout);
  while (getchar() != EOF) {
  }
  return 0;
}
