package profile

import (
	"math"
	"math/bits"
)

// sketchBits gives the estimate a standard error of 0.4%, so that 2% is five times that.
const sketchBits = 16

// sketch is a HyperLogLog. Each register holds the longest run of zeros, plus one, among the hashes that
// fall to it. The libraries for it hash each value themselves, behind an interface, which would be most
// of a profile's time.
type sketch [1 << sketchBits]uint8

func (s *sketch) add(hash uint64) {
	register := &s[hash>>(64-sketchBits)]
	zeros := bits.LeadingZeros64(hash<<sketchBits | 1<<(sketchBits-1))
	*register = max(*register, uint8(zeros+1))
}

func (s *sketch) merge(other *sketch) {
	for i := range s {
		s[i] = max(s[i], other[i])
	}
}

// estimate is Otmar Ertl's improved estimator, which has no bias where few registers are in use.
func (s *sketch) estimate() int64 {
	const registers = float64(len(s))
	var counts [66 - sketchBits]float64
	for _, register := range s {
		counts[register]++
	}
	var sum float64
	for rank := len(counts) - 1; rank > 0; rank-- {
		sum = (sum + counts[rank]) / 2
	}
	sum += registers * sigma(counts[0]/registers)
	return int64(math.Round(registers * registers / (2 * math.Ln2 * sum)))
}

// sigma is x plus, for each k from 1, x to the power of 2^k times 2^(k-1).
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	sum := x
	for weight := 1.0; x > 0; weight *= 2 {
		x *= x
		sum += x * weight
	}
	return sum
}
