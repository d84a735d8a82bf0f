package plot

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// Whatever the points' order, spread and number, the lowest and the highest
// value of every bucket are among those kept.
func TestReductionKeepsEachBucketsExtremes(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		offset, spread := random.NormFloat64()*math.Pow(10, float64(random.IntN(16))),
			math.Pow(10, float64(random.IntN(12)-2))
		points := make([]point, 1+random.IntN(3000))
		for i := range points {
			at := offset + spread*random.NormFloat64()
			points[i] = newPoint(i, at, strconv.FormatFloat(at, 'g', -1, 64), strconv.Itoa(random.IntN(2000)-1000))
		}
		if seed%3 > 0 {
			slices.SortFunc(points, comparePositions)
		}
		if seed%3 > 1 {
			slices.Reverse(points)
		}

		var s series
		for i := range points {
			s.observe(&points[i])
			s.reduce(&points[i])
		}
		buckets := 2 + random.IntN(maxBuckets-1)
		s.downsample(buckets, cadence{})

		ranges := func(points []point) map[float64][2]float64 {
			found := map[float64][2]float64{}
			for _, pt := range points {
				bucket := math.Floor(pt.position / s.reducer.width)
				r, ok := found[bucket]
				if !ok {
					r = [2]float64{pt.y, pt.y}
				}
				found[bucket] = [2]float64{min(r[0], pt.y), max(r[1], pt.y)}
			}
			return found
		}
		kept := ranges(s.points)
		for bucket, want := range ranges(points) {
			if kept[bucket] != want {
				t.Fatalf("seed %d: bucket %v spans %v, but what was kept spans %v", seed, bucket, want, kept[bucket])
			}
		}
		if len(s.points) > 2*buckets+2 {
			t.Fatalf("seed %d: %d points in %d buckets", seed, len(s.points), buckets)
		}
	}
}
