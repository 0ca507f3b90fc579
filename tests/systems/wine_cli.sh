#!/bin/sh
# Runs the Windows program that $STREW_EXE names, for tests that take it for a Linux one.
exec wine "$STREW_EXE" "$@"
