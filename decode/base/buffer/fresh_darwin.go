package buffer

func fresh(size, capacity int) []byte { return make([]byte, size, capacity) }
