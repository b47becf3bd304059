// Command floor times the parts of a job that no change to pqfs could spare. Its last line is the seconds.
//
//	floor mount FOLDER COMMAND    the kernel alone: a shell command in a mount of files that are in memory already
//	floor expand FILE             the codec alone: reading and decompressing every page, on all processors
package main

import (
	"fmt"
	"log"
	"os"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	var job func() error
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "mount":
		job = mountJob(args[1], args[2])
	case len(args) == 2 && args[0] == "expand":
		job = expandJob(args[1])
	default:
		log.Fatal("usage: floor mount FOLDER COMMAND, or floor expand FILE")
	}
	start := time.Now()
	if err := job(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}
