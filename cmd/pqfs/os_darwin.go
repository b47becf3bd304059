package main

import "os"

// exitOf has nothing to wait for: a forced unmount ends the server at once.
func exitOf(int) (wait func()) { return func() {} }

// widenPipe cannot be done on macOS.
func widenPipe(*os.File) {}
