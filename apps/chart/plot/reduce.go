package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/porthole-mcp/porthole/internal/table"
	"github.com/porthole-mcp/porthole/internal/textutil"
)

// maxBuckets is a power of two, and about the pixels across a chart.
const maxBuckets = 1024

// A reducer divides the x axis into buckets, and keeps each one's lowest and
// highest mark. It need not know the axis beforehand: the buckets' width is a
// power of two, so when a point falls outside them, neighbours merge exactly.
type reducer struct {
	width, from, to float64
	count           int      // of points, blank or not
	buckets         []bucket // a ring, indexed by floor(position / width)
}

type bucket struct {
	extremes
	blank      point // the first, if there was one
	from, to   float64
	pointCount int
}

func (r *reducer) add(pt *point) {
	if r.buckets == nil {
		r.from, r.to, r.buckets = pt.position, pt.position, make([]bucket, maxBuckets)
		r.width = math.Ldexp(1, max(math.Ilogb(pt.position), -900)-52)
	}
	if pt.position < r.from || pt.position > r.to {
		r.from, r.to = min(r.from, pt.position), max(r.to, pt.position)
		r.widen(maxBuckets)
	}
	r.count++
	b := r.getBucket(pt.position)
	b.extend(pt.position, pt.position, 1)
	if !pt.isBlank() {
		b.add(pt)
	} else if b.blank.text == nil {
		b.blank.copyFrom(pt)
	}
}

func (b *bucket) extend(from, to float64, pointCount int) {
	if b.pointCount == 0 || from < b.from {
		b.from = from
	}
	if b.pointCount == 0 || to > b.to {
		b.to = to
	}
	b.pointCount += pointCount
}

func (r *reducer) getBucket(position float64) *bucket {
	return &r.buckets[int64(math.Floor(position/r.width))&(maxBuckets-1)]
}

// widen merges buckets until at most limit, which is 2 or more, span the points.
func (r *reducer) widen(limit int) {
	oldWidth := r.width
	for math.Floor(r.to/r.width)-math.Floor(r.from/r.width) >= float64(limit) {
		r.width *= 2
	}
	if r.width == oldWidth {
		return
	}
	old := r.listBuckets()
	clear(r.buckets)
	for i := range old {
		b := r.getBucket(old[i].from)
		if b.pointCount == 0 {
			*b = old[i]
			continue
		}
		b.extend(old[i].from, old[i].to, old[i].pointCount)
		b.merge(&old[i].extremes)
		if b.blank.text == nil {
			b.blank = old[i].blank
		}
	}
}

// listBuckets copies the buckets that have points, in ascending order.
func (r *reducer) listBuckets() []bucket {
	buckets := slices.DeleteFunc(slices.Clone(r.buckets), func(b bucket) bool { return b.pointCount == 0 })
	slices.SortFunc(buckets, func(a, b bucket) int { return cmp.Compare(a.from, b.from) })
	return buckets
}

func (s *series) reduce(pt *point) {
	if s.reducer == nil {
		s.reducer = &reducer{}
	}
	s.reducer.add(pt)
}

func (p *plotter) startReducing() {
	p.isReducing = true
	for _, s := range p.series {
		for i := range s.points {
			s.reduce(&s.points[i])
		}
		s.points = nil
	}
}

// downsample sets the points to the two ends and what at most bucketCount buckets keep.
// If c is regular, it breaks the series in each bucket that lacks a step, and between buckets.
func (s *series) downsample(bucketCount int, c cadence) {
	s.points = nil
	if s.reducer == nil {
		return
	}
	s.reducer.widen(bucketCount)
	if s.count > 0 {
		s.points = append(s.points, s.first, s.last)
	}
	buckets := s.reducer.listBuckets()
	for i, b := range buckets {
		if b.count > 0 {
			s.points = append(s.points, b.low, b.high)
		}
		if b.blank.text != nil {
			s.points = append(s.points, b.blank)
		}
		if c.step == 0 {
			continue
		}
		if i > 0 && c.countSteps(buckets[i-1].to, b.from) > 2 {
			s.points = append(s.points, c.newGap(c.toTick(buckets[i-1].to)+c.step))
		}
		if c.countSteps(b.from, b.to) > int64(b.pointCount) { // where in the bucket is finer than a pixel
			s.points = append(s.points, c.newGap(c.toTick(b.from)+c.step))
		}
	}
	slices.SortFunc(s.points, comparePositions)
	s.points = slices.CompactFunc(s.points, func(a, b point) bool { return comparePositions(a, b) == 0 })
}

// fitPoints drops points until the series take at most maxChars characters.
func (p *plotter) fitPoints(maxChars int) {
	if p.Type == Scatter {
		p.thinSample(maxChars)
		return
	}
	if p.isStacked && !p.isReducing {
		if positions := p.listPositions(); len(positions)*len(p.series) < maxChars/10 {
			p.alignSeries(positions, func(blank point) point { return blank })
		} else {
			p.startReducing()
		}
	}
	if _, size := p.measurePoints(); !p.isReducing && size <= maxChars {
		return
	}
	p.startReducing()
	keptCount := 0
	size := maxChars + 1
	for bucketCount := maxBuckets; size > maxChars && bucketCount >= 2; bucketCount = bucketCount * 3 / 4 {
		for _, s := range p.series {
			s.downsample(bucketCount, p.reducedCadence)
		}
		keptCount, size = p.measurePoints()
	}
	p.addNote("Drawn with %s of %s, keeping the highest and lowest of each stretch. Zoom in for more.",
		textutil.Pluralize(keptCount, "point"), textutil.FormatInt(p.countMarks()))
	if p.isStacked {
		p.isStacked = false
		p.addNote("Not stacked, as the series keep different points.")
	}
}

// thinSample keeps a random share of a scatter plot's points.
func (p *plotter) thinSample(maxChars int) {
	keptCount, size := p.measurePoints()
	isComplete := size <= maxChars && (p.bufferedCount <= len(p.sample) || p.isAggregating())
	for ; size > maxChars && keptCount > 0; keptCount, size = p.measurePoints() {
		share := 0.97 * float64(maxChars) / float64(size)
		for _, s := range p.series {
			s.points = slices.DeleteFunc(s.points, func(point) bool { return p.random.Float64() > share })
		}
	}
	if !isComplete {
		p.addNote("Drawn with a random sample: %s of %s.", textutil.Pluralize(keptCount, "point"),
			textutil.FormatInt(p.countMarks()))
	}
}

// countMarks counts the marks of the series, whether or not they were kept.
func (p *plotter) countMarks() (count int) {
	for _, s := range p.series {
		count += s.count
	}
	return count
}

// measurePoints counts the marks that are kept, and the characters that the points take in a result.
func (p *plotter) measurePoints() (markCount, size int) {
	for _, s := range p.series {
		for i := range s.points {
			pt := &s.points[i]
			size += len(`[\"\",\"\",],`) + len(pt.text) + len(strconv.Itoa(pt.row))
			if p.x.isCategory {
				size += 3 - pt.xEnd // an index in place of x, and a heatmap's row
			} else if p.x.format != nil || p.x.Kind == table.Duration {
				size += len(p.formatDatumX(pt)) - pt.xEnd
			}
			if p.Size != "" {
				size += len(`,\"\"`)
			}
			if !pt.isBlank() {
				markCount++
			}
		}
	}
	return markCount, size
}
