// Command sample writes two files of invented trips into a folder: trips.parquet, and
// shuffled.parquet with the same rows in another order and one column left uncompressed.
package main

import (
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/parquet-go/parquet-go"
)

type trip struct {
	ID   int64     `parquet:"id,delta,zstd"`
	At   time.Time `parquet:"at,timestamp(millisecond),delta,zstd"`
	City string    `parquet:"city,dict,zstd"`
	Fare float64   `parquet:"fare,zstd"`
	Note *string   `parquet:"note,zstd"`
}

type rawFareTrip struct {
	ID   int64     `parquet:"id,delta,zstd"`
	At   time.Time `parquet:"at,timestamp(millisecond),delta,zstd"`
	City string    `parquet:"city,dict,zstd"`
	Fare float64   `parquet:"fare,uncompressed"`
	Note *string   `parquet:"note,zstd"`
}

func write[T any](name string, rows []T) {
	options := []parquet.WriterOption{
		parquet.NewSchema("trip", parquet.SchemaOf(new(T))),
		parquet.MaxRowsPerRowGroup(50_000),
		parquet.PageBufferSize(64 << 10),
		parquet.CreatedBy("pqfs-sample", "1", "demo"),
	}
	if err := parquet.WriteFile(filepath.Join(os.Args[1], name), rows, options...); err != nil {
		log.Fatal(err)
	}
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	cities := []string{"Alder", "Birchby", "Dunmoor", "Elmstow"}
	trips := make([]trip, 200_000)
	shuffled := make([]rawFareTrip, 200_000)
	for i := range trips {
		at := time.Date(2024, 3, 1, 0, 0, 10*i, 0, time.UTC)
		trips[i] = trip{
			ID:   int64(i),
			At:   at,
			City: cities[random.IntN(len(cities))],
			Fare: float64(30+random.IntN(500)) / 10,
			Note: nil,
		}
	}
	trips[123_456].Note = new("needle")
	for i, from := range random.Perm(len(trips)) {
		shuffled[i] = rawFareTrip(trips[from])
	}
	write("trips.parquet", trips)
	write("shuffled.parquet", shuffled)
}
