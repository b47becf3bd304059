package fs

// wantsToStop takes any interrupt at its word, as macOS does not show another process's signals.
func wantsToStop(uint32) bool { return true }
