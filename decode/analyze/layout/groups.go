package layout

// UsualGroupRows returns the rows that a row group of this table should have: pyarrow's default, or
// fewer if those would take over 256 MiB before compression.
func (s *Survey) UsualGroupRows() int64 {
	const defaultRows, mostBytes = 1 << 20, 256 << 20
	var bytes float64
	for i := range s.Columns {
		bytes += float64(s.Columns[i].Uncompressed)
	}
	rows := int64(defaultRows)
	for rows > 1 && float64(rows)*bytes > mostBytes*float64(s.File.Rows()) {
		rows /= 2
	}
	return rows
}
