package parallel

// Yield does nothing here, as niceness belongs to the whole process.
func Yield() {}
