package cache

func fresh(size, capacity int) []byte { return make([]byte, size, capacity) }
