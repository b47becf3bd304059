package report

import (
	"pqfs/decode/dataset"
	"pqfs/decode/query"
)

// DatasetPlan is a dataset's plan.json: the sum of the plans of the files that the partition keys leave.
type DatasetPlan struct {
	Filter     string                    `json:"filter"`
	Partitions planShare                 `json:"partitions"`
	Files      planFiles                 `json:"files"`
	Readers    map[string]*datasetReader `json:"readers"`
	Funnel     []planStage               `json:"funnel"`
	FilesLeft  []planFile                `json:"files_left"`
	Columns    []planColumn              `json:"columns"`
	Obstacles  []obstacle                `json:"obstacles"`

	readers    []*datasetReader // in the order of a file's plan
	columns    map[string]int
	partitions dataset.Partitions // that are left
}

type planShare struct {
	Total int `json:"total"`
	Left  int `json:"left"`
}

type planFiles struct {
	planShare
	AfterPartitions int `json:"after_partitions"`
}

type datasetReader struct {
	Version     string `json:"version"`
	Files       int    `json:"num_files"`
	RowGroups   int    `json:"num_row_groups"`
	Bytes       int64  `json:"bytes"`
	MayLoseRows bool   `json:"may_lose_rows"`

	name string
}

type planFile struct {
	Path      string `json:"path"`
	RowGroups []int  `json:"row_groups"`
	Rows      int64  `json:"rows_left"`
	Bytes     int64  `json:"bytes_left"`
}

// NewDatasetPlan starts with all the files.
func NewDatasetPlan(filter string, all []dataset.Member) *DatasetPlan {
	partitions := dataset.Partitions{}
	for _, m := range all {
		partitions.Add(m)
	}
	return &DatasetPlan{
		Filter:     filter,
		Partitions: planShare{Total: len(partitions)},
		Files:      planFiles{planShare: planShare{Total: len(all)}},
		Readers:    map[string]*datasetReader{},
		Funnel:     []planStage{},
		FilesLeft:  []planFile{},
		Columns:    []planColumn{},
		Obstacles:  []obstacle{},
		partitions: dataset.Partitions{},
		columns:    map[string]int{},
	}
}

// Add takes in the plan of a file that the keys leave. That is nil if it lacks a column that a match needs.
func (d *DatasetPlan) Add(m dataset.Member, p *Plan) {
	d.partitions.Add(m)
	d.Partitions.Left = len(d.partitions)
	d.Files.AfterPartitions++
	if p == nil {
		return
	}
	for i, stage := range p.Funnel {
		if i == len(d.Funnel) {
			d.Funnel = append(d.Funnel, planStage{After: stage.After})
		}
		d.Funnel[i].Add(stage.Amount)
	}
	for _, r := range p.readings {
		d.addReading(r)
	}
	for _, c := range p.Columns {
		d.addColumn(c)
	}
	for _, o := range p.Obstacles {
		d.Obstacles = addObstacle(d.Obstacles, o)
	}
	left := planFile{Path: m.Path, Rows: p.left().Rows, Bytes: p.left().Bytes}
	for _, g := range p.RowGroups {
		if g.RowsLeft > 0 {
			left.RowGroups = append(left.RowGroups, g.RowGroup)
		}
	}
	if left.RowGroups != nil {
		d.Files.Left++
		d.FilesLeft = append(d.FilesLeft, left)
	}
}

func (d *DatasetPlan) addReading(r *query.Reading) {
	sum := d.Readers[r.Key]
	if sum == nil {
		sum = &datasetReader{Version: r.Version, name: r.Name}
		d.Readers[r.Key] = sum
		d.readers = append(d.readers, sum)
	}
	sum.Files += min(len(r.RowGroups), 1)
	sum.RowGroups += len(r.RowGroups)
	sum.Bytes += r.Bytes
	sum.MayLoseRows = sum.MayLoseRows || r.MayLoseRows
}

func (d *DatasetPlan) addColumn(c planColumn) {
	i, known := d.columns[c.Column]
	if !known {
		d.columns[c.Column] = len(d.Columns)
		d.Columns = append(d.Columns, c)
		return
	}
	sum := &d.Columns[i]
	sum.Pages += c.Pages
	sum.PagesLeft += c.PagesLeft
	sum.Bytes += c.Bytes
	sum.BytesLeft += c.BytesLeft
}

// Text is a dataset's plan.txt.
func (d *DatasetPlan) Text() []byte {
	var out textReport
	out.line("filter: %s", d.Filter)
	if d.Partitions.Total > 0 {
		out.line("partition keys leave %s of %s, with %s of %s", number(d.Partitions.Left),
			counted(d.Partitions.Total, "partition"), number(d.Files.AfterPartitions), counted(d.Files.Total, "file"))
	}
	out.line("footers leave %s of %s", number(d.Files.Left), counted(d.Files.AfterPartitions, "file"))
	if len(d.Funnel) == 0 {
		return out.out
	}
	d.writeFiles(&out)
	sum := &Plan{Funnel: d.Funnel, Columns: d.Columns, Obstacles: d.Obstacles}
	d.writeReaders(&out, sum.whole())
	sum.writeFunnel(&out, "in those files")
	sum.writeObstacles(&out)
	sum.writeColumns(&out)
	out.paragraph("files.csv here names the files that do match. A file's own plan says what would help it.")
	return out.out
}

func (d *DatasetPlan) writeFiles(out *textReport) {
	const mostListed = 20
	if len(d.FilesLeft) == 0 {
		return
	}
	rows := [][]string{{"FILE THAT MAY MATCH", "ROW GROUPS", "ROWS", "BYTES"}}
	for _, f := range d.FilesLeft[:min(len(d.FilesLeft), mostListed)] {
		rows = append(rows, []string{f.Path, ranges(f.RowGroups), number(f.Rows), number(f.Bytes)})
	}
	out.section("llrr", rows)
	if len(d.FilesLeft) > mostListed {
		out.line("and %s more in plan.json", number(len(d.FilesLeft)-mostListed))
	}
}

func (d *DatasetPlan) writeReaders(out *textReport, whole query.Amount) {
	rows := [][]string{{"READER, IN THE FILES THAT THE KEYS LEAVE", "FILES", "ROW GROUPS", "BYTES", "SHARE", ""}}
	for _, r := range d.readers {
		warning := ""
		if r.MayLoseRows {
			warning = "it may lose rows, as " + query.Unproved
		}
		share := percent(r.Bytes, whole.Bytes)
		name := r.name + " " + r.Version
		rows = append(rows, []string{name, number(r.Files), number(r.RowGroups), number(r.Bytes), share, warning})
	}
	out.section("lrrrrl", rows)
}
