package check

import (
	"fmt"
	"math"
	"slices"

	"pqfs/decode/format/meta"
	"pqfs/decode/text"
)

// geometries is what a chunk's geometries have that its statistics deny.
type geometries struct {
	outside  [4]*float64 // a coordinate outside the box, for each axis
	unlisted []int64     // type codes
}

func (g *geometries) add(raw []byte, claimed *meta.Details, spherical bool) error {
	slack := 0.0
	if spherical { // the box has been through trigonometry
		slack = 1e-9
	}
	var x float64
	var strayX bool
	code, err := text.VisitGeometry(raw, func(axis int, value float64) {
		low := claimed.Box[2*axis]
		high := claimed.Box[2*axis+1]
		below := low.Set && value < low.Value-slack
		above := high.Set && value > high.Value+slack
		stray := below || above
		if axis == 0 && low.Value > high.Value { // the box crosses the antimeridian
			stray = below && above
		}
		switch {
		case axis == 0:
			x = value
			strayX = stray
			return
		case axis == 1 && strayX && (!spherical || math.Abs(value) != 90 && math.Abs(x) != 180): // there, x has no one value
			g.outside[0] = new(x)
		}
		if stray {
			g.outside[axis] = new(value)
		}
	})
	if listed := claimed.GeometryTypes; err == nil && len(listed) > 0 && !slices.Contains(listed, int64(code)) &&
		!slices.Contains(g.unlisted, int64(code)) {
		g.unlisted = append(g.unlisted, int64(code))
	}
	return err
}

func (c *chunkCheck) geospatial(at Place) {
	box := c.details.Box
	for axis, value := range c.geometries.outside {
		if name := "xyzm"[axis]; value != nil {
			claim := fmt.Sprintf("%c is from %v to %v", name, box[2*axis].Value, box[2*axis+1].Value)
			c.fault(at, "bbox", claim, fmt.Sprintf("a geometry has %c = %v", name, *value))
		}
	}
	if unlisted := c.geometries.unlisted; unlisted != nil {
		c.fault(
			at,
			"geospatial_types",
			fmt.Sprint("geospatial_types is ", c.details.GeometryTypes),
			fmt.Sprint("the chunk also has ", unlisted),
		)
	}
}
