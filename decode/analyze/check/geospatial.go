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

// The first two axes, of x, y, z and m.
const (
	axisX = 0
	axisY = 1
)

// sphericalSlack is how far, in degrees, a geography may lie outside its box. Such a box has been
// through trigonometry, and so is rounded.
const sphericalSlack = 1e-9

// add holds one geometry against the chunk's box and its list of types.
func (g *geometries) add(raw []byte, claimed *meta.Details, spherical bool) error {
	slack := 0.0
	if spherical {
		slack = sphericalSlack
	}
	// A point's x is judged only when its y is known.
	var x float64
	var strayX bool
	code, err := text.VisitGeometry(raw, func(axis int, value float64) {
		low := claimed.Box[2*axis]
		high := claimed.Box[2*axis+1]
		below := low.Set && value < low.Value-slack
		above := high.Set && value > high.Value+slack
		stray := below || above
		if axis == axisX {
			if low.Value > high.Value { // the box crosses the antimeridian
				stray = below && above
			}
			x = value
			strayX = stray
			return
		}
		if axis == axisY && strayX && (!spherical || hasOneLongitude(x, value)) {
			g.outside[axisX] = new(x)
		}
		if stray {
			g.outside[axis] = new(value)
		}
	})
	if err != nil {
		return err
	}
	denied := len(claimed.GeometryTypes) > 0 && !slices.Contains(claimed.GeometryTypes, int64(code))
	if denied && !slices.Contains(g.unlisted, int64(code)) {
		g.unlisted = append(g.unlisted, int64(code))
	}
	return nil
}

// hasOneLongitude is false at the poles and on the antimeridian, where several x name the same point.
func hasOneLongitude(x, y float64) bool { return math.Abs(y) != 90 && math.Abs(x) != 180 }

func (c *chunkCheck) geospatial(at Place) {
	box := c.details.Box
	for axis, value := range c.geometries.outside {
		if value != nil {
			name := "xyzm"[axis]
			claim := fmt.Sprintf("%c is from %v to %v", name, box[2*axis].Value, box[2*axis+1].Value)
			c.fault(at, "bbox", claim, fmt.Sprintf("a geometry has %c = %v", name, *value))
		}
	}
	if unlisted := c.geometries.unlisted; unlisted != nil {
		c.fault(at, "geospatial_types",
			fmt.Sprint("geospatial_types is ", c.details.GeometryTypes), fmt.Sprint("the chunk also has ", unlisted))
	}
}
