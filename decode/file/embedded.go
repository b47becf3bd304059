package file

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"pqfs/decode/base/fault"
	"pqfs/decode/format/meta"
	"pqfs/decode/source"
)

// An object may hold more than one whole file: padding or a failed append follows it, or several
// were joined with cat. The last footer's offsets then point into the first file, whose pages may
// well decode. So this has to be noticed before any page is read.

// Embedded is a whole file within an object.
type Embedded struct{ Offset, Length int64 }

// End is the offset after the file.
func (e Embedded) End() int64 { return e.Offset + e.Length }

// searchBlock is how much is read at a time in a search for the magic.
const searchBlock = 1 << 20

// LastEmbedded finds the last whole file that ends from earliest to latest. Its length is 0 if
// there is none.
func LastEmbedded(ctx context.Context, object source.Object, earliest, latest int64) (Embedded, error) {
	var found Embedded
	// Each false footer may be as long as the object, so only so many bytes are spent on them.
	const readsOfRange, slack = 4, 64 << 20 // the slack is for a true footer that starts before the range
	budget := readsOfRange*(latest-earliest) + slack
	err := eachMagicBackwards(ctx, object, earliest-MagicSize, latest, func(offset int64) (done bool, err error) {
		end := offset + MagicSize
		before := source.Section(object, 0, end)
		trailer, err := readTail(ctx, before)
		if err != nil || !startsAsFooter(ctx, before, trailer) {
			return false, onlyPassing(err)
		}
		budget -= end - trailer.Offset
		if budget < 0 {
			return true, nil
		}
		start, err := startOfFile(ctx, before, trailer)
		if err != nil {
			return false, onlyPassing(err)
		}
		found = Embedded{Offset: start, Length: end - start}
		return true, nil
	})
	return found, err
}

// onlyPassing drops an error about the bytes, which in a search only means that this is not the place.
func onlyPassing(err error) error {
	if fault.Passing(err) {
		return err
	}
	return nil
}

// startsAsFooter looks for the header of the first field: the version, or an algorithm. If the read fails
// it says yes, so that reading the whole footer reports the error.
func startsAsFooter(ctx context.Context, object source.Object, trailer Trailer) bool {
	var first [1]byte
	err := object.ReadAt(ctx, first[:], trailer.Offset)
	const firstIsI32, firstIsStruct = 0x15, 0x1C
	return err != nil || first[0] == firstIsI32 || first[0] == firstIsStruct
}

// startOfFile returns the offset of the file that a trailer ends.
func startOfFile(ctx context.Context, object source.Object, trailer Trailer) (int64, error) {
	if err := trailer.load(ctx, object); err != nil {
		return 0, err
	}
	if trailer.Encrypted { // its offsets are hidden, and a page from elsewhere would not decrypt
		_, _, err := meta.ParseFileCrypto(trailer.Stored)
		return 0, err
	}
	footer, err := meta.ParseFooter(trailer.Stored)
	if err != nil {
		return 0, err
	}
	return shiftOf(ctx, object, trailer, footer)
}

// eachMagicBackwards visits the places from from up to to that hold a magic, the last one first.
func eachMagicBackwards(
	ctx context.Context,
	object source.Object,
	from, to int64,
	visit func(offset int64) (done bool, err error),
) error {
	from = max(from, 0)
	block := make([]byte, max(min(searchBlock, to-from), 0))
	for to-from >= MagicSize {
		start := max(to-searchBlock, from)
		rest := block[:to-start]
		if err := object.ReadAt(ctx, rest, start); err != nil {
			return err
		}
		places := magicsIn(rest)
		for _, place := range slices.Backward(places) {
			if done, err := visit(start + int64(place)); done || err != nil {
				return err
			}
		}
		to = start + MagicSize - 1 // a magic may lie across two blocks
	}
	return nil
}

func magicsIn(data []byte) (places []int) {
	const shared = "PAR"
	for from := 0; ; from += len(shared) {
		i := bytes.Index(data[from:], []byte(shared))
		if i < 0 {
			return places
		}
		from += i
		if magic := string(data[from:min(from+MagicSize, len(data))]); magic == plainMagic || magic == encryptedMagic {
			places = append(places, from)
		}
	}
}

// shiftOf returns the offset at which a footer's file starts. In a file by itself, the footer
// follows the last bytes that it claims. In one that follows other bytes, it seems to lie that much
// further on, and the magic stands at about that distance from the object's start.
func shiftOf(ctx context.Context, object source.Object, trailer Trailer, footer *meta.Footer) (shift int64, err error) {
	// The bytes that no footer claims, such as a copy of a chunk's metadata, are far fewer than this.
	const mostUnclaimed = searchBlock
	claimedEnd, pages := lastClaims(footer, trailer.Offset)
	gap := trailer.Offset - claimedEnd
	if gap <= 0 {
		return 0, nil
	}
	err = eachMagicBackwards(ctx, object, max(gap-mostUnclaimed, 1), gap+MagicSize, func(start int64) (bool, error) {
		for _, page := range pages {
			if isHeader, err := startsPage(ctx, object, start+page); !isHeader {
				return false, err
			}
		}
		if len(pages) > 0 || start == gap {
			shift = start
		}
		return shift > 0, nil
	})
	return shift, err
}

// lastClaims returns where the bytes of the last row group end, with its indexes, and the offsets of
// some of its pages. It stops at limit, which in most files the very last chunk reaches.
func lastClaims(footer *meta.Footer, limit int64) (end int64, pages []int64) {
	end = MagicSize
	if len(footer.RowGroups) == 0 {
		return end, nil
	}
	last := &footer.RowGroups[len(footer.RowGroups)-1]
	for i := last.NumChunks() - 1; i >= 0 && end < limit; i-- {
		c := meta.ParseColumnChunk(last.RawChunk(i))
		if len(c.FilePath) > 0 {
			return limit, nil
		}
		end = max(end, c.Start()+c.CompressedSize)
		for _, extent := range []meta.Extent{c.OffsetIndex, c.ColumnIndex, c.BloomFilter} {
			end = max(end, extent.Offset+extent.Length)
		}
		if len(pages) < 2 && !c.Encrypted && c.NumValues > 0 && c.Start() > 0 {
			pages = append(pages, c.Start())
		}
	}
	return end, pages
}

// startsPage looks for the fields that every page header starts with: its type and its size.
func startsPage(ctx context.Context, object source.Object, offset int64) (bool, error) {
	var start [3]byte
	if offset < 0 || offset > object.Size()-int64(len(start)) {
		return false, nil
	}
	err := object.ReadAt(ctx, start[:], offset)
	return err == nil && meta.StartsPageHeader(start[:]), err
}

// refuseShifted fails for a file that does not start where its object does.
func (f *File) refuseShifted(ctx context.Context) error {
	shift, err := shiftOf(ctx, f.Source, f.Trailer, f.Footer)
	if err != nil || shift == 0 {
		return err
	}
	before, err := LastEmbedded(ctx, f.Source, shift, shift)
	if err != nil {
		return err
	}
	if before.Length > 0 {
		joined := fault.Corrupt.New("two or more files are joined end to end, the last from offset %d", shift)
		return fault.SalvageFiles.For(joined)
	}
	return fault.SalvageFile.For(fault.Corrupt.New("%d other bytes come before a whole file", shift))
}

// diagnoseUnfinished says why an object that starts as Parquet does not end so.
func diagnoseUnfinished(ctx context.Context, object source.Object) error {
	reach := int64(64 << 20) // a refusal must be quick
	if object.Remote() {
		reach = searchBlock
	}
	whole, err := LastEmbedded(ctx, object, object.Size()-reach, object.Size())
	if err != nil {
		return err
	}
	// A whole file in the middle may be only a value, stored in a file that was cut short. It counts if
	// whole files lead back from it to the object's start.
	first := whole
	for first.Offset > 0 && err == nil {
		first, err = LastEmbedded(ctx, object, first.Offset, first.Offset)
	}
	if first.Length == 0 {
		unfinished := fault.Corrupt.New("cut short or still being written: it starts as Parquet but has no footer")
		return cmp.Or(err, fault.SalvagePages.For(unfinished))
	}
	return fault.SalvageFile.For(fault.Corrupt.New("%d bytes follow a whole file, which ends at offset %d",
		object.Size()-whole.End(), whole.End()))
}
