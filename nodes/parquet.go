package nodes

import (
	"context"
	_ "embed" // the README files
	"sync"

	"pqfs/decode/analyze/profile"
	"pqfs/decode/file"
	"pqfs/decode/format/arrow"
	"pqfs/decode/format/schema"
	"pqfs/decode/record"
	"pqfs/nodes/describe"
	"pqfs/nodes/report"
	"pqfs/nodes/vfs"
)

//go:embed readme/root.txt
var rootReadme []byte

// parquet is one version of a file, with what its folders share. It is safe to share.
type parquet struct {
	*file.File
	tree       *Tree
	ahead      ahead
	all        *selection
	fieldNames func() *schema.Names // for select/
	keyNames   func() *schema.Names
	noRows     error // why salvage has found none
}

func (t *Tree) newParquet(f *file.File) *parquet {
	p := &parquet{File: f, tree: t}
	p.all = p.newSelection(func() []record.Field { return record.Fields(f.Schema) })
	p.all.isAll = true
	p.fieldNames = sync.OnceValue(p.nameFields)
	p.keyNames = sync.OnceValue(func() *schema.Names {
		names := &schema.Names{}
		for _, entry := range f.KeyValues {
			names.Add(string(entry.Key))
		}
		return names
	})
	p.ahead.init(p)
	return p
}

var rootTable = vfs.Table[*parquet]{
	{Name: "README.txt", Make: readme(rootReadme)},
	{Name: "metadata.json", Make: (*parquet).fileMetadata},
	{Name: "crypto_metadata.json", If: (*parquet).hasEncryptedFooter, Make: (*parquet).cryptoMetadata},
	{Name: "schema.txt", Make: (*parquet).schemaText},
	{Name: "schema.json", Make: (*parquet).schemaJSON},
	{Name: "arrow_schema.txt", If: (*parquet).hasArrowSchema, Make: (*parquet).arrowSchema},
	{Name: "keyvalue", Make: (*parquet).keyValues},
	{Name: "footer.bin", Unlisted: true, If: (*parquet).hasFooter, Make: (*parquet).footerBytes},
	{Name: "rowgroups", Make: (*parquet).rowGroups},
	{Name: "columns", Make: (*parquet).columns},
	{Name: "rows", Make: (*parquet).allRows},
	{Name: "where", Make: (*parquet).allWhere},
	{Name: "select", Make: (*parquet).selections},
	{Name: "reports", Make: (*parquet).reports},
}

func readme(content []byte) func(*parquet) vfs.Node {
	return func(p *parquet) vfs.Node { return fixed(p.Space, content) }
}

func (p *parquet) allRows() vfs.Node  { return p.all.rows() }
func (p *parquet) allWhere() vfs.Node { return p.all.where() }

func (p *parquet) fileMetadata() vfs.Node {
	return p.fromFooter(func(dst []byte) []byte { return describe.File(dst, p.File) })
}

func (p *parquet) cryptoMetadata() vfs.Node {
	return p.fromFooter(func(dst []byte) []byte { return describe.Crypto(dst, p.Trailer) })
}

func (p *parquet) schemaText() vfs.Node {
	return p.fromFooter(func(dst []byte) []byte { return describe.SchemaText(dst, p.Schema) })
}

func (p *parquet) schemaJSON() vfs.Node {
	return p.fromFooter(func(dst []byte) []byte { return describe.SchemaJSON(dst, p.Schema) })
}

func (p *parquet) arrowSchema() vfs.Node {
	return whole(p.Space, vfs.Light, func(_ context.Context, dst []byte) ([]byte, error) {
		return describe.ArrowSchema(dst, p.Footer)
	})
}

func (p *parquet) hasArrowSchema(context.Context) (bool, error) {
	_, found := p.keyNames().Index[arrow.Key]
	return found, nil
}

func (p *parquet) footerBytes() vfs.Node { return fixed(p.Space, p.Trailer.Stored) }

func (p *parquet) hasEncryptedFooter(context.Context) (bool, error) { return p.Trailer.Encrypted, nil }

func (p *parquet) hasFooter(context.Context) (bool, error) { return !p.Trailer.Rebuilt, nil }

// fromFooter is a small file that needs nothing more to be read.
func (p *parquet) fromFooter(render func(dst []byte) []byte) *vfs.File {
	return whole(p.Space, vfs.Light, func(_ context.Context, dst []byte) ([]byte, error) { return render(dst), nil })
}

// heavy is a file that is made only for a reader who asks for it.
func (p *parquet) heavy(content vfs.Content) *vfs.File {
	return &vfs.File{Content: content, Space: p.Space, Source: p.Source}
}

func (p *parquet) keyValues() vfs.Node {
	return &vfs.Indexed{
		Names: func() ([]string, map[string]int) { return p.keyNames().List, p.keyNames().Index },
		At:    vfs.Below(len(p.KeyValues), func(i int) vfs.Node { return fixed(p.Space, p.KeyValues[i].Value) }),
	}
}

// byColumn is a folder with an entry for each column, under its NAME.
func (p *parquet) byColumn(node func(*schema.Column) vfs.Node) vfs.Node {
	return &vfs.Indexed{
		Names: func() ([]string, map[string]int) { return p.Schema.Names().List, p.Schema.Names().Index },
		At:    vfs.Below(len(p.Schema.Columns), func(i int) vfs.Node { return node(p.Schema.Columns[i]) }),
	}
}

func (p *parquet) columns() vfs.Node {
	return p.byColumn(func(c *schema.Column) vfs.Node {
		folder := columnFolder{p, c}
		return &vfs.Open{Dir: columnTable.Of(folder), Other: folder.lookupValue}
	})
}

// columnFolder is columns/NAME: one column across all row groups.
type columnFolder struct {
	*parquet
	column *schema.Column
}

var columnTable = vfs.Table[columnFolder]{
	{Name: "metadata.json", Make: columnFolder.metadata},
	{Name: "values.csv", Unlisted: true, Make: columnFolder.values},
	{Name: "profile.json", Unlisted: true, Make: columnFolder.profile},
}

func (c columnFolder) metadata() vfs.Node {
	return c.fromFooter(func(dst []byte) []byte { return describe.Column(dst, c.File, c.column) })
}

func (c columnFolder) profile() vfs.Node {
	return c.heavy(vfs.Large(func(ctx context.Context) ([]byte, error) {
		profiles, err := profile.Columns(ctx, c.File, []*schema.Column{c.column})
		if err != nil {
			return nil, err
		}
		return report.ProfileJSON(profiles[0])
	}))
}
